"""Follows a star and five planets under gravity, and prints the energy before and after."""

import math


class Body:
    def __init__(self, mass, position, velocity):
        self.mass = mass
        self.x, self.y, self.z = position
        self.vx, self.vy, self.vz = velocity


def make_system(planet_count):
    star = Body(40.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
    bodies = [star]
    for n in range(1, planet_count + 1):
        radius = 1.8**n
        speed = math.sqrt(star.mass / radius)
        side = 1 if n % 2 else -1
        planet = Body(0.002 * n, (side * radius, 0.0, 0.05 * n), (0.0, side * speed, 0.01 * n))
        star.vy -= planet.vy * planet.mass / star.mass
        star.vz -= planet.vz * planet.mass / star.mass
        bodies.append(planet)
    return bodies


def pairs_of(bodies):
    return [(a, b) for i, a in enumerate(bodies) for b in bodies[i + 1 :]]


def energy(bodies):
    kinetic = sum(b.mass * (b.vx**2 + b.vy**2 + b.vz**2) / 2 for b in bodies)
    potential = sum(
        a.mass * b.mass / math.dist((a.x, a.y, a.z), (b.x, b.y, b.z)) for a, b in pairs_of(bodies)
    )
    return kinetic - potential


def simulate(bodies, dt, steps):
    pairs = pairs_of(bodies)
    for _ in range(steps):
        for a, b in pairs:
            dx = a.x - b.x
            dy = a.y - b.y
            dz = a.z - b.z
            squared = dx * dx + dy * dy + dz * dz
            pull = dt / (squared * math.sqrt(squared))
            a.vx -= dx * b.mass * pull
            a.vy -= dy * b.mass * pull
            a.vz -= dz * b.mass * pull
            b.vx += dx * a.mass * pull
            b.vy += dy * a.mass * pull
            b.vz += dz * a.mass * pull
        for body in bodies:
            body.x += body.vx * dt
            body.y += body.vy * dt
            body.z += body.vz * dt


def main():
    bodies = make_system(5)
    print(f"energy before: {energy(bodies):.9f}")
    simulate(bodies, 0.002, 250_000)
    print(f"energy after:  {energy(bodies):.9f}")
    for body in bodies:
        print(f"{body.x:10.5f} {body.y:10.5f} {body.z:10.5f}")


main()
