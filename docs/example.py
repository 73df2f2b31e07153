"""What `make run` sends through the pipeline."""


def first_primes(count: int) -> list[int]:
    found: list[int] = []
    candidate = 2
    while len(found) < count:
        if all(candidate % prime for prime in found):
            found.append(candidate)
        candidate += 1
    return found


primes = first_primes(10)
print(f"The first ten primes are {primes}, and 2 ** {primes[-1]} is {2 ** primes[-1]:,}.")
