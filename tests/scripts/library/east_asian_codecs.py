# Every East Asian codec, on a sample of all characters and a byte at a time.
import binascii
import codecs

SAMPLE = "".join(map(chr, range(0, 0xD800, 37))) + "\xe6\u0300\xca\u0304\u304b\u309a~\\\xa5\uff71\U00020089"
for name in """big5 big5hkscs cp932 cp949 cp950 euc_jis_2004 euc_jisx0213 euc_jp euc_kr gb18030 gb2312
        gbk hz iso2022_jp iso2022_jp_1 iso2022_jp_2 iso2022_jp_2004 iso2022_jp_3 iso2022_jp_ext
        iso2022_kr johab shift_jis shift_jis_2004 shift_jisx0213""".split():
    data = SAMPLE.encode(name, "replace")
    text = data.decode(name)
    assert b"".join(codecs.iterencode(SAMPLE, name, "replace")) == data
    assert "".join(codecs.iterdecode([bytes([byte]) for byte in data], name)) == text
    print(name, len(data), binascii.crc32(data), binascii.crc32(text.encode()), ascii(b"a\xff\xffb\xa4".decode(name, "replace")))
