#include "go_asm.h"
#include "textflag.h"

// In every loop AX counts elements, up to CX.

// BEGIN rounds CX down to whole steps, and returns at once if there are none or no AVX2.
#define BEGIN(step) \
	XORQ AX, AX;             \
	CMPB ·useVectors(SB), $0; \
	JEQ  none;               \
	ANDQ $-step, CX;         \
	JEQ  none

#define SPREAD(bits, x, y) \
	MOVL         $bits, DX; \
	VMOVD        DX, x;     \
	VPBROADCASTD x, y

#define WEIGHTS \
	SPREAD(0x3f100000, X14, Y14); \
	SPREAD(0x3d800000, X13, Y13)

// INTERPOLATE leaves the predictions in Y0, and the known values just before them in Y4.
#define INTERPOLATE \
	VMOVUPS 4(SI)(AX*4), Y4;      \
	VMOVUPS (SI)(AX*4), Y1;       \
	VADDPS  8(SI)(AX*4), Y4, Y0;  \
	VADDPS  12(SI)(AX*4), Y1, Y1; \
	VMULPS  Y14, Y0, Y0;          \
	VMULPS  Y13, Y1, Y1;          \
	VSUBPS  Y1, Y0, Y0

// DECODE adds the steps in Y2 to the predictions.
#define DECODE \
	VCVTDQ2PS Y2, Y3;      \
	VMULPS    Y12, Y3, Y3; \
	VADDPS    Y3, Y0, Y0

// INTERLEAVE stores Y4 and Y0 in turns.
#define INTERLEAVE \
	VUNPCKLPS  Y0, Y4, Y1;        \
	VUNPCKHPS  Y0, Y4, Y3;        \
	VPERM2F128 $0x20, Y3, Y1, Y0; \
	VPERM2F128 $0x31, Y3, Y1, Y4; \
	VMOVUPS    Y0, (DI)(AX*8);    \
	VMOVUPS    Y4, 32(DI)(AX*8)

#define NEXT(step) \
	ADDQ $step, AX; \
	CMPQ AX, CX;    \
	JLT  loop

TEXT ·thinVectors(SB), NOSPLIT, $0-56
	MOVQ to_base+0(FP), DI
	MOVQ from_base+24(FP), SI
	MOVQ from_len+32(FP), CX
	SHRQ $1, CX
	BEGIN(8)

loop:
	VMOVUPS (SI)(AX*8), Y0
	VSHUFPS $0x88, 32(SI)(AX*8), Y0, Y0
	VPERMPD $0xd8, Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	NEXT(8)
	VZEROUPPER

none:
	MOVQ AX, ret+48(FP)
	RET

TEXT ·quantiseVectors(SB), NOSPLIT, $0-112
	MOVQ next_base+0(FP), DI
	MOVQ known_base+24(FP), SI
	MOVQ source_base+48(FP), R8
	MOVQ codes_base+72(FP), R9
	MOVQ codes_len+80(FP), CX
	MOVQ q+96(FP), BX
	BEGIN(8)
	WEIGHTS
	VBROADCASTSS quantiser_step(BX), Y12
	VBROADCASTSS quantiser_perStep(BX), Y11
	VBROADCASTSS quantiser_limit(BX), Y10
	VMOVUPS      quantiser_worst(BX), Y9
	SPREAD(0x4b400000, X8, Y8) // the rounder
	SPREAD(0x7fffffff, X7, Y7) // all but the sign

loop:
	INTERPOLATE
	VMOVUPS (R8)(AX*8), Y5
	VSHUFPS $0xdd, 32(R8)(AX*8), Y5, Y5
	VPERMPD $0xd8, Y5, Y5
	VSUBPS  Y0, Y5, Y2
	VMULPS  Y11, Y2, Y2
	VADDPS  Y8, Y2, Y2
	VPSUBD  Y8, Y2, Y2
	DECODE

	VSUBPS    Y5, Y0, Y5
	VANDPS    Y7, Y5, Y5
	VCMPPS    $0x11, Y10, Y5, Y6 // less than, and no NaN
	VMOVMSKPS Y6, DX
	CMPL      DX, $0xff
	JNE       stop
	VMAXPS    Y5, Y9, Y9

	VPSRAD  $31, Y2, Y3
	VPADDD  Y2, Y2, Y2
	VPXOR   Y3, Y2, Y2
	VMOVDQU Y2, (R9)(AX*4)
	INTERLEAVE
	NEXT(8)

stop:
	VMOVUPS Y9, quantiser_worst(BX)
	VZEROUPPER

none:
	MOVQ AX, ret+104(FP)
	RET

TEXT ·reconstructVectors(SB), NOSPLIT, $0-88
	MOVQ next_base+0(FP), DI
	MOVQ known_base+24(FP), SI
	MOVQ codes_base+48(FP), R9
	MOVQ codes_len+56(FP), CX
	MOVQ q+72(FP), BX
	BEGIN(8)
	WEIGHTS
	VBROADCASTSS quantiser_step(BX), Y12

loop:
	INTERPOLATE
	VMOVDQU (R9)(AX*4), Y2
	VPSLLD  $31, Y2, Y3
	VPSRAD  $31, Y3, Y3
	VPSRLD  $1, Y2, Y2
	VPXOR   Y3, Y2, Y2
	DECODE
	INTERLEAVE
	NEXT(8)
	VZEROUPPER

none:
	MOVQ AX, ret+80(FP)
	RET

// BYTES loads eight codes, gathers their bits in Y5, and keeps the wanted byte of each.
#define BYTES(offset, y) \
	VMOVDQU offset(SI)(AX*4), y; \
	VPOR    y, Y5, Y5;           \
	VPSRLD  X6, y, y;            \
	VPAND   Y7, y, y

TEXT ·takePlaneVectors(SB), NOSPLIT, $0-68
	MOVQ plane_base+0(FP), DI
	MOVQ codes_base+24(FP), SI
	MOVQ codes_len+32(FP), CX
	MOVQ shift+48(FP), R8
	XORL BX, BX
	BEGIN(32)
	VMOVQ R8, X6
	SPREAD(0xff, X7, Y7)
	VPXOR Y5, Y5, Y5

	// Packing works within halves, and this order undoes that.
	MOVQ      $0x0703060205010400, DX
	VMOVQ     DX, X8
	VPMOVZXBD X8, Y8

loop:
	BYTES(0, Y0)
	BYTES(32, Y1)
	BYTES(64, Y2)
	BYTES(96, Y3)
	VPACKUSDW Y1, Y0, Y0
	VPACKUSDW Y3, Y2, Y2
	VPACKUSWB Y2, Y0, Y0
	VPERMD    Y0, Y8, Y0
	VMOVDQU   Y0, (DI)(AX*1)
	NEXT(32)

	VEXTRACTI128 $1, Y5, X0
	VPOR         X0, X5, X5
	VPEXTRQ      $1, X5, DX
	VMOVQ        X5, BX
	ORQ          BX, DX
	RORQ         $32, DX
	MOVL         DX, BX
	RORQ         $32, DX
	ORL          DX, BX
	VZEROUPPER

none:
	MOVQ AX, done+56(FP)
	MOVL BX, used+64(FP)
	RET

TEXT ·addPlaneVectors(SB), NOSPLIT, $0-64
	MOVQ codes_base+0(FP), DI
	MOVQ codes_len+8(FP), CX
	MOVQ plane_base+24(FP), SI
	MOVQ shift+48(FP), R8
	BEGIN(8)
	VMOVQ R8, X6

loop:
	VPMOVZXBD (SI)(AX*1), Y0
	VPSLLD    X6, Y0, Y0
	VPOR      (DI)(AX*4), Y0, Y0
	VMOVDQU   Y0, (DI)(AX*4)
	NEXT(8)
	VZEROUPPER

none:
	MOVQ AX, ret+56(FP)
	RET
