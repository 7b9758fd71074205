// Gzip is ISA-L's, which is several times faster than zlib both ways.

#include "components/shared/files/codecs.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <filesystem>

#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

class Gunzip : public Decompressor {
 public:
  Gunzip() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
  }

  State unpack(std::span<char>& input, std::span<char>& room) override {
    state_.next_in = reinterpret_cast<uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<uint8_t*>(room.data());
    state_.avail_out = room.size();
    // Left to read the header itself, isal_inflate forgets its flags if it comes in two parts.
    int status = in_header_ ? isal_read_gzip_header(&state_, &header_) : ISAL_DECOMP_OK;
    in_header_ = status == ISAL_END_INPUT;
    if (status == ISAL_DECOMP_OK) status = isal_inflate(&state_);
    if (status != ISAL_DECOMP_OK && !in_header_) return State::damaged;
    input = input.last(state_.avail_in);
    room = room.last(state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH ? State::ended : State::open;
  }

 private:
  inflate_state state_;
  isal_gzip_header header_;
  bool in_header_ = true;
};

/// The zeros with which tapes and some writers fill the last block of a gzip file.
class Padding : public Decompressor {
 public:
  State unpack(std::span<char>& input, std::span<char>& /*room*/) override {
    const bool is_blank = std::ranges::all_of(std::exchange(input, {}), [](char byte) { return byte == 0; });
    return is_blank ? State::open : State::damaged;
  }
  bool may_end() const override { return true; }
};

class Unzstd : public Decompressor {
 public:
  Unzstd() {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~Unzstd() override { ZSTD_freeDCtx(context_); }

  State unpack(std::span<char>& input, std::span<char>& room) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const size_t due = ZSTD_decompressStream(context_, &to, &from);
    input = input.subspan(from.pos);
    room = room.subspan(to.pos);
    return ZSTD_isError(due) != 0 ? State::damaged : due == 0 ? State::ended : State::open;
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Bunzip : public Decompressor {
 public:
  Bunzip() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzip() override { BZ2_bzDecompressEnd(&stream_); }

  State unpack(std::span<char>& input, std::span<char>& room) override {
    stream_.next_in = input.data();
    stream_.avail_in = input.size();
    stream_.next_out = room.data();
    stream_.avail_out = room.size();
    const int status = BZ2_bzDecompress(&stream_);
    input = input.last(stream_.avail_in);
    room = room.last(stream_.avail_out);
    return status == BZ_OK ? State::open : status == BZ_STREAM_END ? State::ended : State::damaged;
  }

 private:
  bz_stream stream_{};
};

Bytes gzip(std::string_view bytes) {
  RawVector<uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  Bytes packed(bytes.size() + bytes.size() / 64 + 1024);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (const int status = isal_deflate_stateless(stream.get()); status != COMP_OK)
    fail("gzip failed with the code {}", status);
  packed.resize(stream->total_out);
  return packed;
}

Bytes zstd(std::string_view bytes) {
  Bytes packed(ZSTD_compressBound(bytes.size()));
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  // Without it, most damage unpacks to other data.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) fail("zstd failed: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

Bytes bzip2(std::string_view bytes) {
  Bytes packed(bytes.size() + bytes.size() / 64 + 1024);
  auto size = static_cast<unsigned>(packed.size());
  char* source = bytes.empty() ? packed.data() : const_cast<char*>(bytes.data());  // it refuses a null pointer
  if (const int status = BZ2_bzBuffToBuffCompress(packed.data(), &size, source, bytes.size(), 9, 0, 0); status != BZ_OK)
    fail("bzip2 failed with the code {}", status);
  packed.resize(size);
  return packed;
}

}  // namespace

std::optional<Compression> compression_of(std::string_view path) {
  const std::string ending = fold_case(std::filesystem::path(path).extension().string());
  if (ending == ".gz") return Compression::gzip;
  if (ending == ".zst") return Compression::zstd;
  if (ending == ".bz2") return Compression::bzip2;
  return std::nullopt;
}

Bytes compress(std::string_view bytes, Compression compression) {
  return compression == Compression::gzip ? gzip(bytes) : compression == Compression::zstd ? zstd(bytes) : bzip2(bytes);
}

std::unique_ptr<Decompressor> Decompressor::make(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<Gunzip>();
  if (compression == Compression::zstd) return std::make_unique<Unzstd>();
  return std::make_unique<Bunzip>();
}

std::unique_ptr<Decompressor> Decompressor::make_next(Compression compression, std::span<const char> input) {
  if (compression == Compression::gzip && !input.empty() && input[0] == 0) return std::make_unique<Padding>();
  return make(compression);
}

}  // namespace rowturn
