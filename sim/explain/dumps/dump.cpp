#include "sim/explain/dumps/dump.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/explain/logs/log_line.hpp"
#include "sim/model/datasets/store.hpp"

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostGroups = 4096;
constexpr std::size_t kMostOpenCalls = 64;
constexpr std::size_t kLatestKept = 4;

/// The few fields that are needed of every entry. The others are read only of those that matter.
struct Entry {
  Tree::Item fields;
  std::string_view name;  ///< Such as "nccl:all_reduce" or "nccl:send 0->3".
  std::size_t group = 0;
  Count number = 0;
  Count transfer_number = 0;
  bool is_transfer = false;
  bool has_completed = false;
  bool is_retired = false;

  bool ends_batch() const { return name.ends_with(":coalesced"); }
};

struct DumpedGroup {
  std::string name;
  std::optional<Count> id;  ///< This rank's own number for it, by which its counts are listed.
  std::optional<std::pair<Count, Count>> counts;  ///< Enqueued and completed.
  bool has_transfers = false;
  bool has_entries = false;
};

class DumpReader {
 public:
  DumpReader(const Tree& tree, Count rank, Count file) : tree_(tree), rank_(rank), from_{file} {}

  Evidence read(Tree::Item root) && {
    // The first releases with a Flight Recorder wrote only the list of entries.
    const Tree::Item entries = root.kind() == Kind::list ? root : tree_.member(root, "entries");
    const Tree::Item config = tree_.member(root, "pg_config");
    if (entries.kind() != Kind::list && config.kind() != Kind::dict)
      bad_input("it has neither `entries` nor `pg_config`, so it is no Flight Recorder dump");
    tree_.for_each_member(config, [&](auto name, auto fields) { read_group(name, fields); });
    tree_.for_each(entries, [&](Tree::Item fields) { read_entry(fields); });
    read_counts(tree_.member(root, "pg_status"));
    if (entries_.empty() && std::ranges::none_of(groups_, [](auto& each) { return !!each.counts; }))
      bad_input("the dump is empty, as when TORCH_FR_BUFFER_SIZE is 0");

    find_open_entries();
    for (const DumpedGroup& group : groups_) use_counts(group);
    own_.has_dump = true;
    own_.from = from_;
    evidence_.has_other_groups = std::ranges::any_of(
        groups_, [](const DumpedGroup& group) { return group.name != kDefaultGroup; });
    evidence_.least_world_size = std::max(evidence_.least_world_size, rank_ + 1);
    evidence_.ranks[rank_] = std::move(own_);
    return std::move(evidence_);
  }

 private:
  using Kind = Tree::Item::Kind;

  std::size_t index_of_group(std::string_view name) {
    name = name.substr(0, 128);
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    if (groups_.size() == kMostGroups) bad_input("it has more than {} groups", kMostGroups);
    groups_.push_back({std::string(name)});
    return indices_[std::string(name)] = groups_.size() - 1;
  }

  /// The members are a list, or its text: "[0, 8]".
  std::vector<Count> members_of(Tree::Item ranks) const {
    std::vector<Count> members;
    tree_.for_each(ranks, [&](auto rank) { members.push_back(tree_.number(rank).value_or(-1)); });
    const std::string_view text = tree_.text(ranks);
    tree_.spend(text.size());
    for (const char *at = text.data(), *end = at + text.size(); at != end; ++at) {
      if (*at < '0' || *at > '9') continue;
      at = std::from_chars(at, end, members.emplace_back(-1)).ptr - 1;
    }
    return members;
  }

  void read_group(std::string_view name, Tree::Item fields) {
    if (name.empty()) return;  // gloo names no group here.
    ProcessGroup& group = evidence_.groups[groups_[index_of_group(name)].name];
    group = {excerpt_of(tree_.text(tree_.member(fields, "desc")).substr(0, 256)),
             members_of(tree_.member(fields, "ranks"))};
    if (group.members.empty()) return;
    std::vector<Count> sorted = group.members;
    std::ranges::sort(sorted);
    if (sorted.front() < 0 || sorted.back() >= kMostRanks ||
        std::ranges::adjacent_find(sorted) != sorted.end())
      bad_input("the ranks of its group {} are damaged", in_quotes(name));
    if (!std::ranges::binary_search(sorted, rank_))
      bad_input("its name says rank {}, which is not in its group {}", rank_, in_quotes(name));
    evidence_.least_world_size = std::max(evidence_.least_world_size, sorted.back() + 1);
    if (name == kDefaultGroup) evidence_.world_size = sorted.back() + 1;
  }

  void read_entry(Tree::Item fields) {
    Entry entry{fields};
    std::optional<Count> number;
    std::optional<Count> id;
    Tree::Item group;
    tree_.for_each_member(fields, [&](std::string_view key, Tree::Item value) {
      if (key == "collective_seq_id" || key == "seq_id") number = tree_.number(value);
      if (key == "p2p_seq_id") entry.transfer_number = tree_.number(value).value_or(0);
      if (key == "pg_id") id = tree_.number(value);
      if (key == "process_group") group = tree_.at(value, 0);
      if (key == "profiling_name") entry.name = tree_.text(value).substr(0, 128);
      if (key == "is_p2p") entry.is_transfer = tree_.number(value) == 1;
      if (key == "state") entry.has_completed = tree_.text(value) == "completed";
      if (key == "retired") entry.is_retired = tree_.number(value) == 1;
    });
    if (!number || (!id && group.kind() != Kind::text))
      bad_input("its entry {} has no number or no group, so it is no Flight Recorder dump",
                entries_.size());
    entry.number = *number;
    entry.group = group.kind() == Kind::text ? index_of_group(tree_.text(group))
                  : id == 0                  ? index_of_group(kDefaultGroup)
                            : index_of_group(local_group_name(std::to_string(*id)));
    const std::string_view verb = entry.name.substr(entry.name.find(':') + 1, 4);
    entry.is_transfer |= verb == "send" || verb == "recv";
    // The entry that ends a batch of transfers has the number of the collective before them.
    entry.is_transfer |= entry.ends_batch() && !entries_.empty() && entries_.back().is_transfer &&
                         !entries_.back().ends_batch();
    DumpedGroup& dumped = groups_[entry.group];
    dumped.id = id;
    dumped.has_entries = true;
    dumped.has_transfers |= entry.is_transfer;
    entries_.push_back(entry);
  }

  void read_counts(Tree::Item status) {
    std::map<Count, std::pair<Count, Count>> by_id;
    tree_.for_each_member(status, [&](std::string_view key, Tree::Item fields) {
      const auto id = LogLine{{}, key.substr(0, 20)}.number_after("");
      const auto enqueued = tree_.number(tree_.member(fields, "last_enqueued_collective"));
      const auto completed = tree_.number(tree_.member(fields, "last_completed_collective"));
      if (id && enqueued && completed) by_id[*id] = {*enqueued, std::max<Count>(*completed, 0)};
    });
    if (by_id.contains(0) && !indices_.contains(kDefaultGroup) && entries_.empty())
      index_of_group(kDefaultGroup);
    match_counts_to_groups(by_id);
    for (DumpedGroup& group : groups_) {
      if (group.name == kDefaultGroup && !group.id) group.id = 0;
      if (const auto found = by_id.extract(group.id.value_or(-1))) group.counts = found.mapped();
    }
    // The rank is busy in a group that the dump gives no name for.
    for (const auto& [id, counts] : by_id)
      is_busy_in_unnamed_group_ |= counts.first > counts.second;
  }

  /// Only entries tie a group's name to its id. Where there are none, the order does: both count up
  /// as groups are made, unless the names are hashes.
  void match_counts_to_groups(const std::map<Count, std::pair<Count, Count>>& by_id) {
    std::map<Count, DumpedGroup*> by_name;
    for (DumpedGroup& group : groups_) {
      if (!is_digits(group.name) || group.name.size() > 9) return;
      by_name[std::stoll(group.name)] = &group;
    }
    const auto fits = [](const auto& group, const auto& counts) {
      return group.second->id.value_or(counts.first) == counts.first;
    };
    if (!std::ranges::equal(by_name, by_id, fits)) return;
    auto counts = by_id.begin();
    for (const auto& [name, group] : by_name) group->id = (counts++)->first;
  }

  Call call_of(const Entry& entry) const {
    Call call{.source = Call::Source::dump,
              .group = groups_[entry.group].name,
              .kind = kind_of_call(entry.name),
              .from = from_};
    if (entry.is_transfer) call.peer = peer_of(entry, call.group);
    if (!entry.is_transfer) call.number = entry.number;
    tree_.for_each(tree_.member(entry.fields, "input_sizes"), [&](Tree::Item sizes) {
      Count elements = 1;
      tree_.for_each(sizes, [&](Tree::Item size) {
        elements = saturating_mul(elements, std::max<Count>(tree_.number(size).value_or(1), 0));
      });
      call.elements = saturating_add(call.elements.value_or(0), elements);
    });
    call.type = tree_.text(tree_.at(tree_.member(entry.fields, "input_dtypes"), 0)).substr(0, 32);
    tree_.for_each(tree_.member(entry.fields, "frames"), [&](Tree::Item frame) {
      if (call.place.line > 0) return;
      const std::string_view file = tree_.text(tree_.member(frame, "filename")).substr(0, 4096);
      if (!file.ends_with(".py") || is_library_file(file)) return;
      call.place = {excerpt_of(file), tree_.number(tree_.member(frame, "line")).value_or(0)};
    });
    return call;
  }

  /// "send 0->3" and "recv 0<-3" give ranks within the group.
  std::optional<Count> peer_of(const Entry& entry, const std::string& group) const {
    const LogLine name{{}, entry.name};
    const Count index = name.number_after(name.has("->") ? "->" : "<-").value_or(-1);
    const auto found = evidence_.groups.find(group);
    if (found == evidence_.groups.end() || found->second.members.empty())
      return group == kDefaultGroup && index >= 0 && index < kMostRanks ? std::optional(index)
                                                                        : std::nullopt;
    const std::vector<Count>& members = found->second.members;
    return index >= 0 && index < std::ssize(members) ? std::optional(members[index]) : std::nullopt;
  }

  /// The entries within a batch keep their first state for ever. So an entry has ended too if a
  /// later one of its group has, or if the group's counts say so.
  void find_open_entries() {
    std::vector<bool> collective_ended(groups_.size());
    std::vector<bool> batch_ended(groups_.size());
    std::vector<const Entry*> open;
    for (const Entry& entry : std::views::reverse(entries_)) {
      const auto& counts = groups_[entry.group].counts;
      bool has_ended = entry.has_completed || entry.is_retired;
      if (entry.is_transfer) {
        if (entry.ends_batch() && has_ended) batch_ended[entry.group] = true;
        has_ended |= batch_ended[entry.group] || (counts && counts->first == counts->second &&
                                                  entry.transfer_number <= counts->second);
        if (!has_ended && !entry.ends_batch()) open.push_back(&entry);
      } else if (has_ended || collective_ended[entry.group]) {
        collective_ended[entry.group] = true;
        add_finished(entry);
      } else {
        open.push_back(&entry);
      }
    }
    // Of each group, only the first open collective and the first transfer with each peer matter.
    std::set<std::pair<std::size_t, std::string_view>> seen;
    for (const Entry* entry : std::views::reverse(open)) {
      if (seen.size() == kMostOpenCalls) break;
      if (seen.emplace(entry->group, entry->is_transfer ? entry->name : "").second)
        own_.open.push_back(call_of(*entry));
    }
  }

  /// It is called for the latest entry first.
  void add_finished(const Entry& entry) {
    GroupProgress& progress = own_.progress[groups_[entry.group].name];
    if (progress.latest.size() == kLatestKept) return;
    progress.latest.push_back(call_of(entry));
    if (progress.latest.size() > 1) return;
    progress.finished = entry.number;
    progress.may_have_failed = !entry.has_completed;
    if (progress.may_have_failed && &entry == &entries_.back())
      own_.last_in_doubt = progress.latest.back();
  }

  /// The counts tell of collectives that the entries leave out. Transfers spoil them, since their
  /// numbers go into the same counts.
  void use_counts(const DumpedGroup& group) {
    const bool is_new = !own_.progress.contains(group.name);
    GroupProgress& progress = own_.progress[group.name];
    const auto open = std::ranges::find_if(
        own_.open, [&](const Call& call) { return call.group == group.name && call.number; });
    if (is_new && open != own_.open.end()) progress.finished = *open->number - 1;
    if (group.counts && !group.has_transfers && is_new) {
      const auto [enqueued, completed] = *group.counts;
      progress.finished =
          open == own_.open.end() ? completed : std::min(completed, progress.finished);
      if (!group.has_entries && enqueued > completed)
        own_.open.push_back({.source = Call::Source::counts,
                             .group = group.name,
                             .number = completed + 1,
                             .from = from_});
    }
    if (own_.open.empty() && is_busy_in_unnamed_group_ && &group == &groups_.back())
      own_.open.push_back({.from = from_});
  }

  const Tree& tree_;
  Count rank_;
  Citation from_;
  Evidence evidence_;
  RankEvidence own_;
  std::vector<DumpedGroup> groups_;
  std::map<std::string, std::size_t, std::less<>> indices_;
  std::vector<Entry> entries_;
  bool is_busy_in_unnamed_group_ = false;
};

bool is_pickle(std::string_view head) {
  return head.size() >= 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

}  // namespace

bool has_keys_of_dump(std::string_view head) {
  const LogLine start{{}, head};
  return start.has("\"pg_config\"") || start.has("\"collective_seq_id\"") ||
         start.has("\"comm_lib_version\"");
}

bool looks_like_dump(std::string_view head) {
  if (is_pickle(head)) return true;
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  const LogLine start{{}, trimmed(head)};
  return start.text.starts_with('{') && (has_keys_of_dump(head) || start.has("\"entries\""));
}

std::optional<Count> rank_in_name(std::string_view path) {
  constexpr std::string_view kNumerals = "0123456789";
  const std::string name = lowercase(last_name(path));
  std::string_view stem = name;
  for (const std::string_view suffix : {".bz2", ".lz4"}) {
    if (stem.ends_with(suffix)) stem.remove_suffix(suffix.size());
  }
  // A number right after "rank" wins over a later one, such as a time.
  const std::size_t word = stem.rfind("rank");
  std::size_t first = word == stem.npos ? word : stem.find_first_not_of("_-.=", word + 4);
  if (first == stem.npos || kNumerals.find(stem[first]) == stem.npos) {
    const std::size_t last = stem.find_last_of(kNumerals);
    if (last == stem.npos) return std::nullopt;
    first = stem.find_last_not_of(kNumerals, last) + 1;
  }
  const auto rank = LogLine{{}, stem.substr(first)}.number_after("");
  return rank < kMostRanks ? rank : std::nullopt;
}

Evidence read_dump(std::string_view bytes, Count rank, Count file, Tree& tree) {
  const Tree::Item root = is_pickle(bytes) ? read_pickle(bytes, tree) : read_json(bytes, tree);
  return DumpReader(tree, rank, file).read(root);
}

}  // namespace lockstep::explain
