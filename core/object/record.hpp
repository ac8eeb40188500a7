// The layout of a kind of record in one heap: some references, then some data. Made by Heap::define_record.
#pragma once

#include <gclab/core/object/header.hpp>

namespace gclab {

class RecordType {
 public:
  Header header() const { return header_; }
  Bytes size() const { return size_; }
  /// From the object's address. It depends on the heap's reference width.
  Bytes data_offset() const { return data_offset_; }

 private:
  friend class Heap;
  RecordType(Header header, Bytes data_offset)
      : header_{header}, size_{header.size()}, data_offset_{data_offset} {}

  Header header_;
  Bytes size_;
  Bytes data_offset_;
};

/// A record whose data is one `Data`.
template <class Data>
class Record : public RecordType {
  friend class Heap;
  explicit Record(const RecordType& type) : RecordType{type} {}
};

}  // namespace gclab
