/* The encodings. The corrections are those found by decoding every byte sequence with both
 * glibc's iconv and Python 3.13. */
#include "lib/encoding/table.h"

static const Correction BIG5[] = {
    {0x80, 0x80, REFUSED},     {0xA145, 0xA145, 0x2022},  {0xA14E, 0xA14E, 0xFF64},
    {0xA1C2, 0xA1C2, 0x203E},  {0xA1E3, 0xA1E3, 0x223C},  {0xA1F2, 0xA1F2, 0x2641},
    {0xA1F3, 0xA1F3, 0x2609},  {0xA241, 0xA241, 0xFF0F},  {0xA242, 0xA242, 0xFF3C},
    {0xA244, 0xA244, 0xA5},    {0xA246, 0xA247, 0xA2},    {0xA3E1, 0xA3E1, REFUSED},
    {0xC6A1, 0xC6A1, 0x30FE},  {0xC6A2, 0xC6A3, 0x309D},  {0xC6A4, 0xC6A4, 0x3005},
    {0xC6A5, 0xC6F7, 0x3041},  {0xC6F8, 0xC6FE, 0x30A1},  {0xC740, 0xC77E, 0x30A8},
    {0xC7A1, 0xC7B0, 0x30E7},  {0xC7B1, 0xC7B2, 0x414},   {0xC7B3, 0xC7B3, 0x401},
    {0xC7B4, 0xC7BA, 0x416},   {0xC7BB, 0xC7CD, 0x423},   {0xC7CE, 0xC7CE, 0x451},
    {0xC7CF, 0xC7E8, 0x436},   {0xC7E9, 0xC7F2, 0x2460},  {0xC7F3, 0xC7FC, 0x2474},
    {0xC7FD, 0xC8FE, REFUSED}, {0xF9D6, 0xF9FE, REFUSED}, {0}};

static const Correction BIG5_ENCODED[] = {{0xA241, 0xA241, 0xFF0F}, {0xA242, 0xA242, 0xFF3C}, {0}};

static const Correction BIG5_HKSCS[] = {{0x80, 0x80, REFUSED},    {0x877A, 0x87DF, REFUSED},
                                        {0xA15A, 0xA15A, 0x2574}, {0xA1C3, 0xA1C3, 0xFFE3},
                                        {0xA1C5, 0xA1C5, 0x2CD},  {0xA1FE, 0xA1FE, 0xFF0F},
                                        {0xA240, 0xA240, 0xFF3C}, {0xA2CC, 0xA2CC, 0x5341},
                                        {0xA2CE, 0xA2CE, 0x5345}, {0}};

static const Correction CP856[] = {{0xEE, 0xEE, 0xAF}, {0xFA, 0xFA, 0xB7}, {0}};

static const Correction CP932[] = {
    {0x80, 0x80, 0x80}, {0xA0, 0xA0, 0xF8F0}, {0xFD, 0xFF, 0xF8F1}, {0}};

static const Correction CP932_ENCODED[] = {{0x8160, 0x8160, 0x301C}, {0x8161, 0x8161, 0x2016},
                                           {0x817C, 0x817C, 0x2212}, {0x8191, 0x8192, 0xA2},
                                           {0x81CA, 0x81CA, 0xAC},   {0}};

static const Correction CP950[] = {
    {0x80, 0x80, REFUSED},    {0xC6A1, 0xC6A1, 0x30FE},  {0xC6A2, 0xC6A3, 0x309D},
    {0xC6A4, 0xC6A4, 0x3005}, {0xC6A5, 0xC6F7, 0x3041},  {0xC6F8, 0xC6FE, 0x30A1},
    {0xC740, 0xC77E, 0x30A8}, {0xC7A1, 0xC7B0, 0x30E7},  {0xC7B1, 0xC7B2, 0x414},
    {0xC7B3, 0xC7B3, 0x401},  {0xC7B4, 0xC7BA, 0x416},   {0xC7BB, 0xC7CD, 0x423},
    {0xC7CE, 0xC7CE, 0x451},  {0xC7CF, 0xC7E8, 0x436},   {0xC7E9, 0xC7F2, 0x2460},
    {0xC7F3, 0xC7FC, 0x2474}, {0xC7FD, 0xC8FE, REFUSED}, {0}};

static const Correction CP950_ENCODED[] = {
    {0xA145, 0xA145, 0x2022}, {0xA14E, 0xA14E, 0xFF64}, {0xA1C2, 0xA1C2, 0x203E},
    {0xA1E3, 0xA1E3, 0x223C}, {0xA1F2, 0xA1F2, 0x2641}, {0xA1F3, 0xA1F3, 0x2609},
    {0xA244, 0xA244, 0xA5},   {0xA246, 0xA247, 0xA2},   {0}};

static const Correction EUC_JIS_2004[] = {{0xA1BD, 0xA1BD, 0x2015}, {0xA2D6, 0xA2D7, 0x2985}, {0}};

/* The edition of 2000 lacks ten characters, and has another for an eleventh. */
static const Correction EUC_JIS_2000[] = {{0xA1BD, 0xA1BD, 0x2015},     {0xA2D6, 0xA2D7, 0x2985},
                                          {0xAEA1, 0xAEA1, REFUSED},    {0xAFFE, 0xAFFE, REFUSED},
                                          {0xCFD4, 0xCFD4, REFUSED},    {0xCFFE, 0xCFFE, REFUSED},
                                          {0xF4A7, 0xF4A7, REFUSED},    {0xFEFA, 0xFEFE, REFUSED},
                                          {0x8FFDBB, 0x8FFDBB, 0x9B1D}, {0}};

static const Correction EUC_JIS_2000_ENCODED[] = {
    {REFUSED, REFUSED, 0x7626}, {REFUSED, REFUSED, 0x7E6B}, {REFUSED, REFUSED, 0x9B1C}, {0}};

static const Correction EUC_JP[] = {
    {0x80, 0x8D, REFUSED}, {0x90, 0x9F, REFUSED}, {0x8FA2B7, 0x8FA2B7, 0x7E}, {0}};

static const Correction EUC_KR[] = {
    {0x80, 0x9F, REFUSED}, {0xA2E8, 0xA2E8, REFUSED}, {0xA4D4, 0xA4D4, REFUSED}, {0}};

static const Correction EUC_KR_ENCODED[] = {{0xA4D4, 0xA4D4, 0x3164}, {0}};

static const Correction GB18030[] = {{0xA6D9, 0xA6DF, 0xE78D},
                                     {0xA6EC, 0xA6ED, 0xE794},
                                     {0xA6F3, 0xA6F3, 0xE796},
                                     {0xA8BC, 0xA8BC, 0xE7C7},
                                     {0xFE51, 0xFE53, 0xE816},
                                     {0xFE59, 0xFE59, 0xE81E},
                                     {0xFE61, 0xFE61, 0xE826},
                                     {0xFE66, 0xFE67, 0xE82B},
                                     {0xFE6C, 0xFE6D, 0xE831},
                                     {0xFE76, 0xFE76, 0xE83B},
                                     {0xFE7E, 0xFE7E, 0xE843},
                                     {0xFE90, 0xFE91, 0xE854},
                                     {0xFEA0, 0xFEA0, 0xE864},
                                     {0x8135F437, 0x8135F437, 0x1E3F},
                                     {0x82359037, 0x82359039, 0x9FB4},
                                     {0x82359130, 0x82359134, 0x9FB7},
                                     {0x84318236, 0x84318239, 0xFE10},
                                     {0x84318330, 0x84318335, 0xFE14},
                                     {0}};

static const Correction GB18030_ENCODED[] = {{0x95329031, 0x95329031, 0x20087},
                                             {0x95329033, 0x95329033, 0x20089},
                                             {0x95329730, 0x95329730, 0x200CC},
                                             {0x9536B937, 0x9536B937, 0x215D7},
                                             {0x9630BA35, 0x9630BA35, 0x2298F},
                                             {0x9635B630, 0x9635B630, 0x241FE},
                                             {0}};

static const Correction GBK[] = {{0x80, 0x80, REFUSED}, {0}};

static const Correction JIS_ROMAN[] = {{0x5C, 0x5C, 0xA5}, {0x7E, 0x7E, 0x203E}, {0}};

static const Correction JOHAB[] = {{0x8441, 0x8441, 0x3000},
                                   {0x8442, 0x8443, 0x3131},
                                   {0x8445, 0x8445, 0x3134},
                                   {0x8448, 0x8448, 0x3137},
                                   {0x8449, 0x8449, 0x3139},
                                   {0x8451, 0x8451, 0x3141},
                                   {0x8453, 0x8453, 0x3142},
                                   {0x8455, 0x8458, 0x3145},
                                   {0x8459, 0x845D, 0x314A},
                                   {0xD9E8, 0xD9E8, REFUSED},
                                   {0}};

static const Correction MAC_CYRILLIC[] = {{0xFF, 0xFF, 0x20AC}, {0}};

static const Correction MAC_ICELAND[] = {
    {0xA0, 0xA0, 0xDD},   {0xC6, 0xC6, 0x2206}, {0xD0, 0xD1, 0x2013}, {0xD7, 0xD7, 0x25CA},
    {0xDB, 0xDB, 0x20AC}, {0xDC, 0xDC, 0xD0},   {0xDD, 0xDD, 0xF0},   {0xE0, 0xE0, 0xFD},
    {0xF0, 0xF0, 0xF8FF}, {0xF6, 0xF6, 0x2C6},  {0xF7, 0xF7, 0x2DC},  {0}};

static const Correction MAC_ROMAN[] = {{0xC6, 0xC6, 0x2206}, {0xF0, 0xF0, 0xF8FF}, {0}};

static const Correction SHIFT_JIS_2004[] = {{0x5C, 0x5C, 0xA5},
                                            {0x7E, 0x7E, 0x203E},
                                            {0x815C, 0x815C, 0x2015},
                                            {0x815F, 0x815F, 0x5C},
                                            {0x81B0, 0x81B0, 0x7E},
                                            {0x81D4, 0x81D5, 0x2985},
                                            {0}};

static const Correction SHIFT_JIS_2000[] = {{0x5C, 0x5C, 0xA5},        {0x7E, 0x7E, 0x203E},
                                            {0x815C, 0x815C, 0x2015},  {0x815F, 0x815F, 0x5C},
                                            {0x81B0, 0x81B0, 0x7E},    {0x81D4, 0x81D5, 0x2985},
                                            {0x879F, 0x879F, REFUSED}, {0x889E, 0x889E, REFUSED},
                                            {0x9873, 0x9873, REFUSED}, {0x989E, 0x989E, REFUSED},
                                            {0xEAA5, 0xEAA5, REFUSED}, {0xEFF8, 0xEFFC, REFUSED},
                                            {0xFC5A, 0xFC5A, 0x9B1D},  {0}};

static const Correction TIS_620[] = {{0x80, 0x9F, 0x80}, {0}};

const Encoding ENCODINGS[] = {
    {"utf_8", NULL, UTF_8, "u8 utf utf8sig cp65001"},
    {"latin_1", NULL, LATIN_1, "iso88591 8859 l1 latin cp819 isolatin1"},
    {"ascii", NULL, ASCII, "usascii us 646 cp367 ansix341968 iso646us"},
    {"big5", "BIG5", MULTIBYTE, "big5tw xmactradchinese", .corrections = BIG5,
     .only_encoded = BIG5_ENCODED},
    {"big5hkscs", "BIG5-HKSCS", MULTIBYTE, "hkscs", .corrections = BIG5_HKSCS},
    {"cp437", "CP437", SINGLE_BYTE},
    {"cp737", "CP737", SINGLE_BYTE},
    {"cp775", "CP775", SINGLE_BYTE},
    {"cp850", "CP850", SINGLE_BYTE},
    {"cp852", "CP852", SINGLE_BYTE},
    {"cp855", "CP855", SINGLE_BYTE},
    {"cp856", "CP856", SINGLE_BYTE, .corrections = CP856},
    {"cp857", "CP857", SINGLE_BYTE},
    {"cp858", "CP858", SINGLE_BYTE, "cp00858 ibm00858 pcmultilingual850euro"},
    {"cp860", "CP860", SINGLE_BYTE},
    {"cp861", "CP861", SINGLE_BYTE, "cpis"},
    {"cp862", "CP862", SINGLE_BYTE},
    {"cp863", "CP863", SINGLE_BYTE},
    {"cp865", "CP865", SINGLE_BYTE},
    {"cp866", "CP866", SINGLE_BYTE},
    {"cp869", "CP869", SINGLE_BYTE, "cpgr"},
    {"cp874", "CP874", SINGLE_BYTE},
    {"cp932", "CP932", MULTIBYTE, "mskanji windows31j", .corrections = CP932,
     .only_encoded = CP932_ENCODED, .duplicates = {0xFA40, 0xED40, 0xEEFC},
     .framing = FRAMED_SHIFT_JIS, .last_lead = 0xFC},
    {"cp949", "CP949", MULTIBYTE, "uhc"},
    {"cp950", "CP950", MULTIBYTE, .corrections = CP950, .only_encoded = CP950_ENCODED},
    {"cp1125", "CP1125", SINGLE_BYTE, "cp866u ruscii"},
    {"cp1250", "CP1250", SINGLE_BYTE},
    {"cp1251", "CP1251", SINGLE_BYTE},
    {"cp1252", "CP1252", SINGLE_BYTE},
    {"cp1253", "CP1253", SINGLE_BYTE},
    {"cp1254", "CP1254", SINGLE_BYTE},
    {"cp1255", "CP1255", SINGLE_BYTE},
    {"cp1256", "CP1256", SINGLE_BYTE},
    {"cp1257", "CP1257", SINGLE_BYTE},
    {"cp1258", "CP1258", SINGLE_BYTE},
    {"euc_jis_2004", "EUC-JISX0213", MULTIBYTE, "jisx0213", .corrections = EUC_JIS_2004,
     .supplement = "euc_jp", .framing = FRAMED_EUC_JP},
    {"euc_jisx0213", "EUC-JISX0213", MULTIBYTE, .corrections = EUC_JIS_2000,
     .only_encoded = EUC_JIS_2000_ENCODED, .supplement = "euc_jp", .framing = FRAMED_EUC_JP},
    {"euc_jp", "EUC-JP", MULTIBYTE, "ujis", .corrections = EUC_JP, .only_encoded = JIS_ROMAN,
     .framing = FRAMED_EUC_JP},
    {"euc_kr", "EUC-KR", MULTIBYTE, "korean ksc5601 ksc56011987 ksx1001 xmackorean",
     .corrections = EUC_KR, .only_encoded = EUC_KR_ENCODED},
    {"gb2312", "EUC-CN", MULTIBYTE,
     "chinese euccn eucgb2312cn gb23121980 gb231280 xmacsimpchinese"},
    {"gb18030", "GB18030", MULTIBYTE, "gb180302000", .corrections = GB18030,
     .only_encoded = GB18030_ENCODED, .framing = FRAMED_GB18030},
    {"gbk", "GBK", MULTIBYTE, "936 cp936 ms936", .corrections = GBK},
    {"hp_roman8", "HP-ROMAN8", SINGLE_BYTE, "cp1051 ibm1051 r8 roman8"},
    {"iso2022_jp", "ISO-2022-JP", SHIFTING},
    {"iso2022_kr", "ISO-2022-KR", SHIFTING},
    {"iso8859_2", "ISO-8859-2", SINGLE_BYTE, "l2 latin2"},
    {"iso8859_3", "ISO-8859-3", SINGLE_BYTE, "l3 latin3"},
    {"iso8859_4", "ISO-8859-4", SINGLE_BYTE, "l4 latin4"},
    {"iso8859_5", "ISO-8859-5", SINGLE_BYTE, "cyrillic"},
    {"iso8859_6", "ISO-8859-6", SINGLE_BYTE, "arabic"},
    {"iso8859_7", "ISO-8859-7", SINGLE_BYTE, "greek greek8"},
    {"iso8859_8", "ISO-8859-8", SINGLE_BYTE, "hebrew"},
    {"iso8859_9", "ISO-8859-9", SINGLE_BYTE, "l5 latin5"},
    {"iso8859_10", "ISO-8859-10", SINGLE_BYTE, "l6 latin6"},
    {"iso8859_11", "ISO-8859-11", SINGLE_BYTE, "thai"},
    {"iso8859_13", "ISO-8859-13", SINGLE_BYTE, "l7 latin7"},
    {"iso8859_14", "ISO-8859-14", SINGLE_BYTE, "isoceltic l8 latin8"},
    {"iso8859_15", "ISO-8859-15", SINGLE_BYTE, "l9 latin9"},
    {"iso8859_16", "ISO-8859-16", SINGLE_BYTE, "l10 latin10"},
    {"johab", "JOHAB", MULTIBYTE, "cp1361 ms1361", .corrections = JOHAB},
    {"koi8_r", "KOI8-R", SINGLE_BYTE},
    {"koi8_t", "KOI8-T", SINGLE_BYTE},
    {"koi8_u", "KOI8-U", SINGLE_BYTE},
    {"kz1048", "RK1048", SINGLE_BYTE, "rk1048 strk10482002"},
    {"mac_cyrillic", "MAC-CYRILLIC", SINGLE_BYTE, .corrections = MAC_CYRILLIC},
    {"mac_iceland", "MAC-IS", SINGLE_BYTE, .corrections = MAC_ICELAND},
    {"mac_latin2", "MAC-CENTRALEUROPE", SINGLE_BYTE, "maccenteuro maccentraleurope"},
    {"mac_roman", "MACINTOSH", SINGLE_BYTE, "macintosh", .corrections = MAC_ROMAN},
    {"ptcp154", "PT154", SINGLE_BYTE, "cp154 cyrillicasian pt154"},
    {"shift_jis", "SJIS", MULTIBYTE, "sjis xmacjapanese", .only_encoded = JIS_ROMAN,
     .framing = FRAMED_SHIFT_JIS, .last_lead = 0xEA},
    {"shift_jis_2004", "SHIFT_JISX0213", MULTIBYTE, "sjis2004", .corrections = SHIFT_JIS_2004,
     .framing = FRAMED_SHIFT_JIS, .last_lead = 0xFC},
    {"shift_jisx0213", "SHIFT_JISX0213", MULTIBYTE, "sjisx0213", .corrections = SHIFT_JIS_2000,
     .framing = FRAMED_SHIFT_JIS, .last_lead = 0xFC},
    {"tis_620", "TIS-620", SINGLE_BYTE, "tis6200 tis62025290 tis62025291", .corrections = TIS_620},
    {"utf_7", "UTF-7", SHIFTING, "u7 unicode11utf7"},
    {0},
};
