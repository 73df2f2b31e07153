"""Estimates the largest singular value of an infinite matrix by power iteration."""

import math


def entry(row, column):
    diagonal = row + column
    return 1.0 / (diagonal * (diagonal + 1) // 2 + row + 1)


def multiply(vector):
    result = []
    for row in range(len(vector)):
        total = 0.0
        for column, value in enumerate(vector):
            total += entry(row, column) * value
        result.append(total)
    return result


def multiply_transposed(vector):
    size = len(vector)
    return [sum(entry(row, column) * vector[row] for row in range(size)) for column in range(size)]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right))


def spectral_norm(size, rounds):
    current = [1.0] * size
    for _ in range(rounds):
        previous, current = current, multiply_transposed(multiply(current))
    return math.sqrt(dot(current, previous) / dot(previous, previous))


for size in (10, 100, 500):
    print(size, f"{spectral_norm(size, 20):.9f}")
