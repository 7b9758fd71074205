#pragma once

#include "components/shared/files/codecs.hpp"
#include "core/io/output_file.hpp"
#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"

namespace rowturn {

/// The file of a sink: part of the run's commit, and compressed if its path says so. One call at a time.
class SinkFile {
 public:
  SinkFile(const OutputPath& path, Context& context);
  /// Those of an operator that writes there.
  static Traits traits_for(const OutputPath& path);

  void write(std::string_view bytes);
  /// Hands on small writes, which are otherwise collected.
  void flush();
  /// Call it once, after the last write.
  void finish();
  /// Before compression.
  size_t written() const { return written_; }
  bool streams() const { return file_.streams(); }

 private:
  void pack_waiting();

  Run& run_;
  MemoryReservation reservation_;
  OutputFile& file_;
  std::optional<Compression> compression_;
  Bytes waiting_;
  size_t written_ = 0;
  TaskQueue<Bytes> members_;
};

}  // namespace rowturn
