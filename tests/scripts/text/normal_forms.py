# The quick check for normal forms must agree with the full algorithm, which a leading mark forces.
import unicodedata

samples = [chr(code) for code in (*range(0xA0, 0x3400), *range(0xF900, 0x10000), *range(0x1D15E, 0x1D1C1), 0xAC01)]
for form in ("NFC", "NFD", "NFKC", "NFKD"):
    for before in ("a", "\u1100", "\uac00", "\u0cc6"):
        wrong = [hex(ord(sample)) for sample in samples
                 if "\u0301-" + unicodedata.normalize(form, before + sample) != unicodedata.normalize(form, "\u0301-" + before + sample)]
        print(form, ascii(before), wrong)
    print(sum(unicodedata.is_normalized(form, sample) for sample in samples))
