"""What `make run` sends through the pipeline."""

from collections.abc import Iterator


def primes() -> Iterator[int]:
    found: list[int] = []
    candidate = 2
    while True:
        if all(candidate % prime for prime in found):
            found.append(candidate)
            yield candidate
        candidate += 1


first = [prime for prime, _ in zip(primes(), range(10), strict=False)]
print(f"The first {len(first)} primes are {first}, and 2 ** {first[-1]} is {2 ** first[-1]:,}.")
