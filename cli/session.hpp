// What all verbs do alike: take scenarios from flags and files, print reports, and keep the status.
#pragma once

#include "cli/output_file.hpp"
#include "cli/verb.hpp"
#include "reports/formats/printer.hpp"
#include "sim/scenario/documents.hpp"

namespace lockstep::cli {

class Session {
 public:
  explicit Session(const Arguments& arguments);

  /// The scenario keys among the flags, with their data counted.
  const Scenario& flags() const { return flags_; }

  Format format() const { return printer_.format(); }
  OutputFile& output() { return output_; }

  /// What lies in the folders of scenario files, and is none.
  const std::vector<std::string>& not_read() const { return inputs_.passed_over; }

  /// Says something on standard error, unless `words` is empty.
  static void note(const std::string& words);

  void for_each_document(const DocumentVisitor& visit) const;

  /// Calls `answer` with each scenario. Of many, a bad one is reported in its place and the rest go
  /// on.
  void for_each_scenario(const std::function<void(Scenario)>& answer);

  void print(const Report& report, Status status);
  void print(const Report& report, Verdict verdict) { print(report, status_of(verdict)); }

  /// Completes the output.
  Status finish();

 private:
  Listing inputs_;
  OutputFile output_;
  Printer printer_;
  Scenario flags_;
  std::string place_;
  Status status_ = Status::ok;
};

}  // namespace lockstep::cli
