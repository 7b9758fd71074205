#pragma once

#include <arrow/io/interfaces.h>

#include "components/shared/files/sink_file.hpp"

namespace rowturn {

/// A sink's file for Arrow's writers, through which what it throws passes unchanged. It must not outlive the file.
class SinkStream : public arrow::io::OutputStream {
 public:
  explicit SinkStream(SinkFile& file) : file_(file) {}

  arrow::Status Write(const void* data, int64_t size) override {
    file_.write({static_cast<const char*>(data), static_cast<size_t>(size)});
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return static_cast<int64_t>(file_.written()); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  SinkFile& file_;
};

}  // namespace rowturn
