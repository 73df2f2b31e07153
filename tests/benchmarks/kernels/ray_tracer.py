"""Renders shiny spheres over a chequered floor, with shadows and reflections."""

import math

EPSILON = 1e-6


class Vector:
    def __init__(self, x, y, z):
        self.x = x
        self.y = y
        self.z = z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1.0 / math.sqrt(self.dot(self)))


class Ray:
    def __init__(self, origin, direction):
        self.origin = origin
        self.direction = direction.unit()

    def at(self, distance):
        return self.origin + self.direction * distance


class Sphere:
    def __init__(self, centre, radius, colour, shine):
        self.centre = centre
        self.radius = radius
        self.colour = colour
        self.shine = shine

    def distance_along(self, ray):
        offset = self.centre - ray.origin
        middle = offset.dot(ray.direction)
        squared = self.radius**2 - offset.dot(offset) + middle * middle
        if squared < 0:
            return None
        return middle - math.sqrt(squared)

    def normal_at(self, point):
        return (point - self.centre).unit()

    def colour_at(self, point):
        return self.colour


class Floor:
    shine = 0.2

    def distance_along(self, ray):
        if ray.direction.y >= 0:
            return None
        return -ray.origin.y / ray.direction.y

    def normal_at(self, point):
        return Vector(0.0, 1.0, 0.0)

    def colour_at(self, point):
        if (math.floor(point.x) + math.floor(point.z)) % 2:
            return Vector(0.9, 0.9, 0.9)
        return Vector(0.2, 0.2, 0.3)


class Scene:
    def __init__(self, shapes, lights):
        self.shapes = shapes
        self.lights = lights

    def first_hit(self, ray):
        nearest, best = None, math.inf
        for shape in self.shapes:
            distance = shape.distance_along(ray)
            if distance is not None and EPSILON < distance < best:
                nearest, best = shape, distance
        return nearest, best

    def brightness(self, point, normal):
        total = 0.1
        for light in self.lights:
            ray = Ray(point, light - point)
            facing = normal.dot(ray.direction)
            if facing > 0 and self.first_hit(ray)[0] is None:
                total += 0.5 * facing
        return total

    def trace(self, ray, bounces=3):
        shape, distance = self.first_hit(ray)
        if shape is None:
            return Vector(0.1, 0.15, 0.3)
        point = ray.at(distance)
        normal = shape.normal_at(point)
        colour = shape.colour_at(point) * self.brightness(point, normal)
        if bounces == 0:
            return colour
        mirrored = Ray(point, ray.direction - normal * (2 * normal.dot(ray.direction)))
        return colour * (1 - shape.shine) + self.trace(mirrored, bounces - 1) * shape.shine


def render(scene, width, height):
    eye = Vector(0.1, 1.5, -5.0)
    image = []
    for row in range(height):
        pixels = []
        for column in range(width):
            direction = Vector((column - width / 2) / height, 0.4 - row / height, 1.0)
            colour = scene.trace(Ray(eye, direction))
            pixels.append(tuple(min(255, int(255 * c)) for c in (colour.x, colour.y, colour.z)))
        image.append(pixels)
    return image


def main():
    shapes = [Floor(), Sphere(Vector(0.0, 1.2, 2.0), 1.2, Vector(1.0, 0.8, 0.3), 0.4)]
    for n in range(5):
        centre = Vector(1.1 * n - 2.2, 0.4, 0.3 * n - 0.8)
        shapes.append(Sphere(centre, 0.4, Vector(0.2 * n, 0.9, 1.0 - 0.2 * n), 0.3))
    scene = Scene(shapes, [Vector(-6.0, 8.0, -4.0), Vector(5.0, 6.0, -6.0)])
    image = render(scene, 384, 256)
    print("channels:", [sum(pixel[c] for row in image for pixel in row) for c in range(3)])
    for row in image[::13]:
        print("|" + "".join(" .:-=+*#%@"[sum(pixel) // 77] for pixel in row[::6]) + "|")


main()
