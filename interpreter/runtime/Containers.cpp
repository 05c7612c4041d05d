//===- Containers.cpp - Strings, lists and trees --------------------------===//

#include "interpreter/runtime/Prelude.h"

#include <list>
#include <map>
#include <new>
#include <string>
#include <unordered_map>

extern "C" {
/// std::shared_ptr counts without atomics then.
char __libc_single_threaded = 1;

/// The order of a hash table shows, so the real library decides on its size.
/// The first gives the new number of buckets, or 0.
std::size_t __dissent_need_rehash(const void *Policy, std::size_t Buckets,
                                  std::size_t Elements, std::size_t Added);
std::size_t __dissent_next_buckets(const void *Policy, std::size_t Least);
}

const std::nothrow_t std::nothrow{};

template class std::allocator<char>;
template class std::basic_string<char>;
template std::string std::operator+(const string &, const string &);
template std::string std::operator+(const char *, const string &);
template std::string std::operator+(char, const string &);

using RehashPolicy = std::__detail::_Prime_rehash_policy;

std::pair<bool, std::size_t> RehashPolicy::_M_need_rehash(size_t Buckets,
                                                          size_t Elements,
                                                          size_t Added) const {
  size_t New = __dissent_need_rehash(this, Buckets, Elements, Added);
  return {New != 0, New};
}

std::size_t RehashPolicy::_M_next_bkt(size_t Least) const {
  return __dissent_next_buckets(this, Least);
}

using Link = std::__detail::_List_node_base;

static void connect(Link *First, Link *Second) {
  First->_M_next = Second;
  Second->_M_prev = First;
}

void Link::_M_hook(Link *Before) noexcept {
  connect(Before->_M_prev, this);
  connect(this, Before);
}

void Link::_M_unhook() noexcept { connect(_M_prev, _M_next); }

void Link::_M_transfer(Link *Begin, Link *End) noexcept {
  if (this == End)
    return;
  Link *Last = End->_M_prev;
  connect(Begin->_M_prev, End);
  connect(_M_prev, Begin);
  connect(Last, this);
}

void Link::_M_reverse() noexcept {
  Link *At = this;
  do {
    std::swap(At->_M_next, At->_M_prev);
    At = At->_M_prev;
  } while (At != this);
}

void Link::swap(Link &A, Link &B) noexcept {
  auto Move = [](Link &From, Link &To) {
    connect(&To, &To);
    if (From._M_next != &From)
      To._M_transfer(From._M_next, &From);
  };
  Link Spare;
  Move(A, Spare);
  Move(B, A);
  Move(Spare, B);
}

// A tree's header has the root as its parent, and the first and the last node
// as its children. No program sees the shape of a tree, so only insertions
// balance it. That keeps its height logarithmic in their number.
using Node = std::_Rb_tree_node_base;

static Node *&child(Node *Of, bool Right) {
  return Right ? Of->_M_right : Of->_M_left;
}

static Node *outermost(Node *At, bool Right) {
  while (child(At, Right))
    At = child(At, Right);
  return At;
}

static bool isRed(const Node *At) { return At && At->_M_color == std::_S_red; }

/// The root is its parent's parent too, but it is black.
static bool isHeader(const Node *At) {
  return isRed(At) && At->_M_parent->_M_parent == At;
}

static Node *neighbour(Node *At, bool Right) {
  if (isHeader(At))
    return At->_M_right;
  if (child(At, Right))
    return outermost(child(At, Right), !Right);
  while (!isHeader(At->_M_parent) && child(At->_M_parent, Right) == At)
    At = At->_M_parent;
  return At->_M_parent;
}

/// Puts \p New, which may be null, where \p Old hangs.
static void replace(Node *Old, Node *New, Node &Header) {
  Node *Parent = Old->_M_parent;
  (Parent == &Header ? Header._M_parent
                     : child(Parent, Parent->_M_right == Old)) = New;
  if (New)
    New->_M_parent = Parent;
}

static void attach(Node *Parent, bool Right, Node *Child) {
  child(Parent, Right) = Child;
  if (Child)
    Child->_M_parent = Parent;
}

static bool isRightChild(const Node *At) {
  return At->_M_parent->_M_right == At;
}

static void rotateUp(Node *At, Node &Header) {
  Node *Parent = At->_M_parent;
  bool Right = isRightChild(At);
  replace(Parent, At, Header);
  attach(Parent, Right, child(At, !Right));
  attach(At, !Right, Parent);
}

Node *std::_Rb_tree_increment(Node *At) noexcept { return neighbour(At, true); }
Node *std::_Rb_tree_decrement(Node *At) noexcept {
  return neighbour(At, false);
}

const Node *std::_Rb_tree_increment(const Node *At) noexcept {
  return neighbour(const_cast<Node *>(At), true);
}

const Node *std::_Rb_tree_decrement(const Node *At) noexcept {
  return neighbour(const_cast<Node *>(At), false);
}

void std::_Rb_tree_insert_and_rebalance(bool Left, Node *New, Node *Parent,
                                        Node &Header) noexcept {
  *New = {Parent == &Header ? _S_black : _S_red, Parent};
  if (Parent == &Header) {
    Header._M_parent = Header._M_left = Header._M_right = New;
    return;
  }
  child(Parent, !Left) = New;
  if (child(&Header, !Left) == Parent)
    child(&Header, !Left) = New;

  for (Node *At = New; At != Header._M_parent && isRed(At->_M_parent);) {
    Parent = At->_M_parent;
    Node *Top = Parent->_M_parent, *Uncle = child(Top, !isRightChild(Parent));
    Top->_M_color = _S_red;
    if (isRed(Uncle)) {
      Parent->_M_color = Uncle->_M_color = _S_black;
      At = Top;
      continue;
    }
    if (isRightChild(At) != isRightChild(Parent))
      rotateUp(Parent = At, Header);
    Parent->_M_color = _S_black;
    rotateUp(Parent, Header);
    break;
  }
  Header._M_parent->_M_color = _S_black;
}

Node *std::_Rb_tree_rebalance_for_erase(Node *Old, Node &Header) noexcept {
  for (bool Right : {false, true})
    if (child(&Header, Right) == Old)
      child(&Header, Right) = neighbour(Old, !Right);
  Node *Heir = Old->_M_left ? Old->_M_left : Old->_M_right;
  if (Old->_M_left && Old->_M_right) {
    Heir = outermost(Old->_M_right, false);
    replace(Heir, Heir->_M_right, Header);
    Heir->_M_color = Old->_M_color;
    attach(Heir, false, Old->_M_left);
    attach(Heir, true, Old->_M_right);
  }
  replace(Old, Heir, Header);
  if (Header._M_parent)
    Header._M_parent->_M_color = _S_black;
  return Old;
}
