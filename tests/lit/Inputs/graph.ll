; RUN: opt -passes=dot-cfg %s
define void @f() { ret void }
