// Tar shards, and every format under compression.
#include <archive.h>
#include <archive_entry.h>

#include "tests/sim/model/datasets/samples.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

using Option = int (*)(archive*);

/// A name that ends in / is a folder, in @ a symbolic link and in = a hard link.
std::string pack(Option format, Option filter, const std::vector<std::string>& members,
                 const std::string& content) {
  std::string bytes((content.size() + 2048) * members.size() + 2048, '\0');
  std::size_t used = 0;
  archive* writer = archive_write_new();
  format(writer);
  filter(writer);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  for (const std::string& name : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, name.ends_with('/')   ? AE_IFDIR
                                      : name.ends_with('@') ? AE_IFLNK
                                                            : AE_IFREG);
    if (name.ends_with('@')) archive_entry_set_symlink(entry, "other");
    if (name.ends_with('=')) archive_entry_set_hardlink(entry, "other");
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  BOOST_REQUIRE(archive_write_close(writer) == ARCHIVE_OK);
  archive_write_free(writer);
  return bytes.substr(0, used);
}

std::string tar(const std::vector<std::string>& members, const std::string& content = "x") {
  return pack(archive_write_set_format_pax_restricted, archive_write_add_filter_none, members,
              content);
}

std::string compress(Option filter, const std::string& content) {
  return pack(archive_write_set_format_raw, filter, {"data"}, content);
}

constexpr Option kFilters[] = {archive_write_add_filter_gzip, archive_write_add_filter_bzip2,
                               archive_write_add_filter_xz, archive_write_add_filter_zstd,
                               archive_write_add_filter_lz4};

class WatchedBytes final : public Bytes {
 public:
  explicit WatchedBytes(std::string_view bytes) : bytes_(bytes) {}

  Count size() const override { return bytes_.size(); }
  std::string_view window(Count offset, std::size_t length) override {
    asked += length;
    return bytes_.window(offset, length);
  }

  std::size_t asked = 0;

 private:
  MemoryBytes bytes_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(archives_test)

BOOST_AUTO_TEST_CASE(a_sample_is_a_run_of_members_with_one_key) {
  const auto samples = [](const std::vector<std::string>& members) {
    return rows_in("a.tar", tar(members));
  };
  BOOST_TEST(samples({"a.jpg", "a.seg.png", "b.jpg", "a.cls"}) == 3);
  BOOST_TEST(samples({"v1.0/a.jpg", "v1.0/b.jpg", "v2/b.jpg"}) == 3);
  BOOST_TEST(samples({"a.jpg", "d.d/", "README", ".hidden", "__meta__/x.json", "b.@",
                      "c.=", "a.cls"}) == 1);
  BOOST_TEST(samples({"d/._a.jpg", "d/a.jpg", "./._b.jpg"}) == 2);
  BOOST_TEST(samples({"é.jpg", "ü.jpg", std::string(300, 'n') + ".jpg"}) == 3);
  BOOST_TEST(samples({}) == 0);
  BOOST_TEST(
      contains(error_in("a.tar", tar({"a.jpg", "a.JPG"})), "'a.JPG' is in its sample twice"));
}

BOOST_AUTO_TEST_CASE(a_plain_tar_is_skipped_through) {
  const std::string shard = tar({"a.jpg", "b.jpg", "c.jpg"}, std::string(1 << 20, 'x'));
  WatchedBytes bytes(shard);
  BOOST_TEST(count_rows(bytes, "no-extension").rows == 3);
  BOOST_TEST(bytes.asked < shard.size() / 50);
  BOOST_TEST(contains(error_in("a.tar", shard.substr(0, 2 << 20)), "truncated"));
}

BOOST_AUTO_TEST_CASE(a_tar_cut_anywhere_or_damaged_is_named) {
  const std::string whole = tar({"a.npy", "b.npy"}, std::string(1024, '\0'));
  BOOST_TEST(rows_in("a.tar", whole) == 2);
  BOOST_TEST(contains(error_in("a.tar", ""), "empty"));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    BOOST_TEST(contains(error_in("a.tar", whole.substr(0, size)), "truncated"), size);
  }
  BOOST_TEST(contains(error_in("a.tar", std::string(whole).replace(1536, 1, "c")), "damaged"));
  BOOST_TEST(contains(error_in("a.tar", whole + whole), "data follows its end marker"));
  BOOST_TEST(contains(error_in("a.tar", whole + std::string(5 << 20, '\0')), "only zeros"));
}

BOOST_AUTO_TEST_CASE(compression_is_known_by_content) {
  const std::string shard = tar({"a.jpg", "b.jpg"}, std::string(200'000, 'x'));
  for (const Option filter : kFilters) {
    BOOST_TEST(rows_in("a.tar", compress(filter, shard)) == 2);
    BOOST_TEST(rows_in("a.csv.gz", compress(filter, utf16("id\n1\n2\n"))) == 2);
    BOOST_TEST(rows_in("a.json.gz", compress(filter, "{}\n{") + compress(filter, "}\n")) == 2);
  }
}

BOOST_AUTO_TEST_CASE(compressed_data_cut_within_a_frame_is_named) {
  for (const Option filter : kFilters) {
    const std::string frame = compress(filter, "id\n1\n2\n");
    const std::string shard = compress(filter, tar({"a.jpg"}));
    for (std::size_t size = 1; size < frame.size(); ++size) {
      BOOST_TEST(contains(error_in("a.csv.gz", frame.substr(0, size)), "truncated"));
      BOOST_TEST(contains(error_in("a.csv.gz", frame + frame.substr(0, size)), "truncated"));
      BOOST_TEST(contains(error_in("a.tgz", shard.substr(0, shard.size() - size)), "truncated"));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_wrong_gzip_checksum_is_named) {
  std::string shard =
      compress(archive_write_add_filter_gzip, tar({"a.jpg"}, std::string(99'000, 'x')));
  shard[shard.size() - 6] ^= 1;
  BOOST_TEST(contains(error_in("a.tar.gz", shard), "the gzip data is damaged"));
}

BOOST_AUTO_TEST_SUITE_END()
