#include "textflag.h"

#define FINISH(sum, at) \
	NOTL   sum; \
	BSWAPL sum; \
	MOVL   sum, at(DI)

// func castagnoliAssembly(sums, data *byte, chunk, fours int)
TEXT ·castagnoliAssembly(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ chunk+16(FP), DX
	MOVQ fours+24(FP), CX
	LEAQ (DX)(DX*2), BX

four:
	MOVL $0xffffffff, R8
	MOVL R8, R9
	MOVL R8, R10
	MOVL R8, R11
	LEAQ (SI)(DX*1), AX

word:
	CRC32Q (SI), R8
	CRC32Q (SI)(DX*1), R9
	CRC32Q (SI)(DX*2), R10
	CRC32Q (SI)(BX*1), R11
	ADDQ   $8, SI
	CMPQ   SI, AX
	JB     word

	FINISH(R8, 0)
	FINISH(R9, 4)
	FINISH(R10, 8)
	FINISH(R11, 12)
	ADDQ BX, SI
	ADDQ $16, DI
	DECQ CX
	JNZ  four
	RET
