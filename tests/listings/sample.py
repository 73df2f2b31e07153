def sign(number):
    if number < 0:
        return -1
    return 1


class Box(Base):
    async def drain(self, items, *, limit=2.5):
        async with self.lock as held:
            for item in items:
                try:
                    yield f"{item!r:>{limit}}", b"\0'", (1, 2j, ...), 10**20, "é\n\ud800"
                except* KeyError:
                    limit *= 2
        super().drain(lambda: held)
