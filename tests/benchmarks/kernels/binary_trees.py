"""Builds and drops many perfect binary trees while one large tree stays alive."""


class Node:
    def __init__(self, left=None, right=None):
        self.left = left
        self.right = right

    def count(self):
        if self.left is None:
            return 1
        return 1 + self.left.count() + self.right.count()


def build(depth):
    if depth == 0:
        return Node()
    return Node(build(depth - 1), build(depth - 1))


def main(deepest):
    print("first tree:", build(deepest + 1).count())
    kept = build(deepest)
    for depth in range(4, deepest + 1, 2):
        trees = 2 ** (deepest - depth + 4)
        nodes = sum(build(depth).count() for _ in range(trees))
        print(f"{trees} trees of depth {depth}: {nodes} nodes")
    print("kept tree:", kept.count())


main(15)
