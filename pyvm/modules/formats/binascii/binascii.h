/* What the files of the binascii module share. */
#pragma once

#include "pyvm/objects/text/shared/binary.h"

extern Type *binascii_error;

/* A bytes-like object, or a str of ASCII. */
MUST_USE bool operand_read_ascii(Operand *operand, Value value);
/* The low 32 bits of any integer. */
MUST_USE bool checksum_read(Value value, uint32_t *checksum);

Value binascii_a2b_base64(Value module, const Arg *args);
Value binascii_b2a_base64(Value module, const Arg *args);
Value binascii_a2b_uu(Value module, const Arg *args);
Value binascii_b2a_uu(Value module, const Arg *args);
Value binascii_a2b_qp(Value module, const Arg *args);
Value binascii_b2a_qp(Value module, const Arg *args);
