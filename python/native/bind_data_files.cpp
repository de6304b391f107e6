// Lists and reads data files for Python, by the rules of `lockstep count`.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "python/native/bindings.hpp"
#include "sim/base/error.hpp"
#include "sim/base/names.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/paths.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::python {
namespace {

/// A name that is not UTF-8 keeps its bytes, as the names of files do in Python.
nb::str name_of(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape"));
}

std::string bytes_of(nb::handle name) {
  const auto bytes = nb::cast<nb::bytes>(name.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

/// A Python object with `size` and `read_at(offset, length)`. Only reading may happen without the
/// GIL.
class RemoteBytes final : public FetchedBytes {
 public:
  explicit RemoteBytes(nb::object file)
      : file_(std::move(file)), size_(nb::cast<Count>(file_.attr("size"))) {}

  Count size() const override { return size_; }

 private:
  Count read(Count offset, std::span<char> into) override {
    const nb::gil_scoped_acquire held;
    const auto bytes = nb::cast<nb::bytes>(file_.attr("read_at")(offset, into.size()));
    const std::size_t size = std::min(bytes.size(), into.size());
    std::memcpy(into.data(), bytes.c_str(), size);
    return static_cast<Count>(size);
  }

  nb::object file_;
  Count size_;
};

/// A Python object with `kind`, `children` and `open`. It is used with the GIL held.
class RemoteStore final : public Store {
 public:
  explicit RemoteStore(nb::handle store) : store_(store) {}

  PathKind kind(const std::string& path) const override {
    const auto kind = nb::cast<std::string>(store_.attr("kind")(name_of(path)));
    return static_cast<PathKind>(index_of("kind", kind, names("missing", "folder", "file")));
  }

  std::vector<Child> children(const std::string& folder) const override {
    std::vector<Child> found;
    for (const nb::handle child : store_.attr("children")(name_of(folder)))
      found.push_back({bytes_of(child[0]), nb::cast<bool>(child[1])});
    return found;
  }

  std::unique_ptr<Bytes> open(const std::string& path) const override {
    const nb::object file = store_.attr("open")(name_of(path));
    if (file.is_none()) bad_input("the file is missing");
    return std::make_unique<RemoteBytes>(file);
  }

 private:
  nb::handle store_;
};

nb::list list(const nb::list& words, const nb::str& folder, nb::handle store) {
  DataEntry entry;
  for (const nb::handle word : words) entry.push_back(bytes_of(word));
  const RemoteStore remote(store);
  nb::list paths;
  for (const std::string& path :
       list_files(entry, bytes_of(folder), store.is_none() ? local_store() : remote).files)
    paths.append(name_of(path));
  return paths;
}

class Shard {
 public:
  Shard(const nb::str& name, const nb::object& remote, const std::string& keys)
      : bytes_(remote.is_none() ? local_store().open(bytes_of(name))
                                : std::make_unique<RemoteBytes>(remote)),
        file_(*bytes_, bytes_of(name), read_options(scenario_from_json(keys))) {}

  std::string format() const {
    constexpr auto kFormats = names("", "Parquet", "Arrow", "tar", "JSON Lines", "", "CSV", "CSV");
    return std::string(kFormats[static_cast<std::size_t>(file_.format())]);
  }

  std::pair<Count, bool> count() {
    const FileRows counted = file_.count();
    return {counted.rows, counted.begins_empty};
  }

  /// The next few rows, or none at the end.
  nb::list next_rows() {
    constexpr std::size_t kRowsAtOnce = 16;
    RowScanner* scanner = file_.scanner();
    if (scanner == nullptr) bad_input("this is {}, unlike the other shards", format());
    std::vector<RowFields> kept;
    scanner->kept = &kept;
    {
      const nb::gil_scoped_release released;
      while (has_more_ && kept.size() < kRowsAtOnce) has_more_ = scanner->advance();
    }
    nb::list rows;
    for (const RowFields& fields : kept) rows.append(row_of(fields));
    return rows;
  }

 private:
  nb::object row_of(const RowFields& fields) const {
    const auto as_bytes = [](const std::string& text) {
      return nb::bytes(text.data(), text.size());
    };
    if (file_.format() == DataFormat::json_lines) return as_bytes(fields.front().second);
    nb::dict row;
    for (const auto& [name, value] : fields) {
      const bool is_content = file_.format() == DataFormat::tar && name != "__key__";
      row[name_of(name)] = is_content ? nb::object(as_bytes(value)) : nb::object(name_of(value));
    }
    return row;
  }

  std::unique_ptr<Bytes> bytes_;
  OpenedFile file_;
  bool has_more_ = true;
};

}  // namespace

void bind_data_files(nb::module_& module) {
  module.def("list_files", list, nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Shard>(module, "Shard")
      .def(nb::init<const nb::str&, const nb::object&, const std::string&>(), nb::arg(),
           nb::arg().none(), nb::arg())
      .def_prop_ro("format", &Shard::format)
      .def("count", &Shard::count, nb::call_guard<nb::gil_scoped_release>())
      .def("next_rows", &Shard::next_rows);
}

}  // namespace lockstep::python
