//===- Sweeper.h - What a killed run leaves ---------------------*- C++ -*-===//
//
// No handler sees SIGKILL. So a small shell, in a session of its own, waits
// until this process and its forks have gone, and then ends what they started
// and removes their scratch folders.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_SWEEPER_H
#define DISSENT_TOOLCHAIN_PROCESS_SWEEPER_H

namespace dissent {

/// From now on, all scratch files of this process and its children go in one
/// folder.
void startSweeper();
/// Removes that folder now.
void stopSweeper();

} // namespace dissent

#endif
