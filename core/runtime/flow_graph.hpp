#pragma once

#include <functional>
#include <memory>

namespace rowturn {

struct Morsel;

/// A oneTBB flow graph whose messages are morsels. It belongs to the thread pool in which it is made.
class FlowGraph {
 public:
  using Node = size_t;

  FlowGraph();
  ~FlowGraph();

  /// Its body runs on the pool's threads, for any number of morsels at once. No body may throw.
  Node add_node(std::function<void(Morsel&)> body);
  /// Its body runs on a thread of its own, and returns whether the morsel goes on to `successor`.
  Node add_blocking_node(std::function<bool(Morsel&)> body, Node successor);

  /// From a body, or from the thread that will wait.
  void send(Node node, Morsel& morsel);
  /// Works until no node has a morsel.
  void wait();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rowturn
