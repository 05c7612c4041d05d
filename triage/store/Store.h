//===- Store.h - A folder of findings, one for each cause -------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_STORE_STORE_H
#define DISSENT_TRIAGE_STORE_STORE_H

#include "triage/store/Finding.h"

namespace dissent {

/// Several processes may share one. Each change is a rename, so a kill or a
/// full disk leaves every finding whole.
class Store {
public:
  /// \p Folder holds the findings' folders itself.
  explicit Store(std::string Folder) : Folder(std::move(Folder)) {}
  /// The findings of a campaign, a folder of findings, or a folder of accepted
  /// ones: whichever \p Path is.
  static Store at(const std::string &Path);

  std::string pathOf(StringRef Id) const { return Folder + "/" + Id.str(); }
  /// Best first, without their files. None if the folder does not exist. One
  /// that cannot be read gets a warning, and its path goes to \p Damaged.
  std::vector<Finding> load(Flags *Damaged = nullptr) const;

  /// Stores \p New or, if its bug is there already, adds its hits and keeps
  /// the better example. Gives what is stored, without its files.
  Expected<Finding> add(Finding New) const;
  /// The same for findings that other folders hold. What it has of them already
  /// changes nothing.
  Error merge(std::vector<Finding> Others) const;
  Error addHits(StringRef Id, uint64_t Hits) const;
  /// Puts \p Better in the place of the finding of its id, whose hits it keeps.
  Error replace(Finding Better) const;
  /// Makes the finding \p Id a part of \p Into. If anyone may know that id, it
  /// stays as a link.
  Error join(StringRef Id, StringRef Into, bool LeavesLink) const;

private:
  std::string staging() const;
  Error write(const Finding &F) const;
  Expected<Finding> add(Finding New, std::vector<Finding> &All) const;

  std::string Folder;
};

} // namespace dissent

#endif
