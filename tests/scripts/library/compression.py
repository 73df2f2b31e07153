"""zlib, bz2 and lzma give back what they were given, however it is cut up."""

import bz2
import lzma
import random
import zlib

generator = random.Random(1)
data = b"".join(generator.randbytes(20) * generator.randrange(40) for _ in range(200))


def pieces(whole):
    start = 0
    while start < len(whole):
        size = generator.randrange(900)
        yield whole[start : start + size]
        start += size


def outcome(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


for module, make_compressor, make_decompressor in [
    (zlib, zlib.compressobj, zlib._ZlibDecompressor),
    (bz2, bz2.BZ2Compressor, bz2.BZ2Decompressor),
    (lzma, lambda: lzma.LZMACompressor(preset=0), lzma.LZMADecompressor),
]:
    compressor = make_compressor()
    packed = b"".join(map(compressor.compress, pieces(data))) + compressor.flush()
    print(module.__name__, len(packed) < len(data) // 4, module.decompress(packed) == data)

    decompressor = make_decompressor()
    parts = [decompressor.decompress(piece, 10) for piece in pieces(packed + b"rest")]
    print(max(map(len, parts)), decompressor.needs_input, decompressor.eof)
    while not decompressor.eof:
        parts.append(decompressor.decompress(b"", generator.randrange(5000)))
    print(b"".join(parts) == data, decompressor.unused_data)
    print(outcome(decompressor.decompress, b"more"))
    print(outcome(module.decompress, packed[:-9]))
    print(outcome(module.decompress, b"this was never compressed"))

stream = zlib.decompressobj()
print(len(stream.decompress(zlib.compress(data) + b"rest", 100)), bool(stream.unconsumed_tail))
print(stream.copy().flush() == stream.flush() == data[100:], stream.eof, stream.unused_data)

compressor = zlib.compressobj(zdict=b"common words")
packed = compressor.compress(b"common words") + compressor.flush()
print(zlib.decompressobj(zdict=b"common words").decompress(packed), outcome(zlib.decompress, packed))
print(zlib.crc32(data), zlib.adler32(data), zlib.crc32(bytearray(), -1))

filters = [{"id": lzma.FILTER_DELTA, "dist": 2}, {"id": lzma.FILTER_LZMA2, "preset": 1}]
packed = lzma.compress(data, lzma.FORMAT_RAW, filters=filters)
print(lzma.decompress(packed, lzma.FORMAT_RAW, filters=filters) == data)
print(outcome(lzma.compress, b"", filters=[{"id": lzma.FILTER_LZMA2, "size": 1}]))
