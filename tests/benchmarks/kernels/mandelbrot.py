"""Counts escape times over the Mandelbrot set, and draws a small picture of it."""

LIMIT = 100
SHADES = " .:-=+*#%@"


def escape_time(real, imaginary):
    x = y = 0.0
    for step in range(LIMIT):
        if x * x + y * y > 4.0:
            return step
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
    return LIMIT


def render(width, height):
    rows = []
    for row in range(height):
        imaginary = 2.4 * row / height - 1.2
        rows.append([escape_time(3.0 * column / width - 2.2, imaginary) for column in range(width)])
    return rows


def main():
    image = render(960, 720)
    print("inside:", sum(row.count(LIMIT) for row in image))
    print("steps:", sum(map(sum, image)))
    for row in image[::36]:
        print("|" + "".join(SHADES[min(time // 3, 9)] for time in row[::15]) + "|")


main()
