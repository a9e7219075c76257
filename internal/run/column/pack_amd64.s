//go:build !purego

#include "textflag.h"

#define ROW 128

// WIDEN takes in four fields of the row at SI. AVX2 has no minimum of 64-bit integers.
#define WIDEN(at, low, high) \
	VMOVDQU   at(SI), Y8          \
	VPCMPGTQ  Y8, low, Y9         \
	VPCMPGTQ  high, Y8, Y10       \
	VPBLENDVB Y9, Y8, low, low    \
	VPBLENDVB Y10, Y8, high, high

// func widenAVX2(rows []Row, lows, highs *Row)
TEXT ·widenAVX2(SB), NOSPLIT, $0-40
	MOVQ    rows_base+0(FP), SI
	MOVQ    rows_len+8(FP), CX
	MOVQ    lows+24(FP), AX
	MOVQ    highs+32(FP), BX
	VMOVDQU 0(AX), Y0
	VMOVDQU 32(AX), Y1
	VMOVDQU 64(AX), Y2
	VMOVDQU 96(AX), Y3
	VMOVDQU 0(BX), Y4
	VMOVDQU 32(BX), Y5
	VMOVDQU 64(BX), Y6
	VMOVDQU 96(BX), Y7
	JMP     test

row:
	WIDEN(0, Y0, Y4)
	WIDEN(32, Y1, Y5)
	WIDEN(64, Y2, Y6)
	WIDEN(96, Y3, Y7)
	ADDQ $ROW, SI

test:
	DECQ    CX
	JGE     row
	VMOVDQU Y0, 0(AX)
	VMOVDQU Y1, 32(AX)
	VMOVDQU Y2, 64(AX)
	VMOVDQU Y3, 96(AX)
	VMOVDQU Y4, 0(BX)
	VMOVDQU Y5, 32(BX)
	VMOVDQU Y6, 64(BX)
	VMOVDQU Y7, 96(BX)
	VZEROUPPER
	RET

#define STORE(row, to) \
	MOVQ (row*ROW)(SI), AX \
	SUBQ BX, AX            \
	MOVQ AX, to

// func storeUnrolled(data *byte, value *int64, fours int, base int64, width int)
TEXT ·storeUnrolled(SB), NOSPLIT, $0-40
	MOVQ data+0(FP), DI
	MOVQ value+8(FP), SI
	MOVQ fours+16(FP), CX
	MOVQ base+24(FP), BX
	MOVQ width+32(FP), DX
	LEAQ (DX)(DX*2), R8

four:
	STORE(0, (DI))
	STORE(1, (DI)(DX*1))
	STORE(2, (DI)(DX*2))
	STORE(3, (DI)(R8*1))
	LEAQ (DI)(DX*4), DI
	ADDQ $(4*ROW), SI
	DECQ CX
	JNZ  four
	RET

#define RUN 2048

// MERGE takes the bounds of other values into those of Y0 and Y4.
#define MERGE(low, high) \
	VPCMPGTQ  low, Y0, Y9     \
	VPCMPGTQ  Y4, high, Y10   \
	VPBLENDVB Y9, low, Y0, Y0 \
	VPBLENDVB Y10, high, Y4, Y4

// func boundsAVX2(values *Run, lows, highs *[4]int64)
TEXT ·boundsAVX2(SB), NOSPLIT, $0-24
	MOVQ    values+0(FP), SI
	LEAQ    RUN(SI), CX
	VMOVDQU (SI), Y0
	VMOVDQA Y0, Y1
	VMOVDQA Y0, Y2
	VMOVDQA Y0, Y3
	VMOVDQA Y0, Y4
	VMOVDQA Y0, Y5
	VMOVDQA Y0, Y6
	VMOVDQA Y0, Y7

sixteen:
	WIDEN(0, Y0, Y4)
	WIDEN(32, Y1, Y5)
	WIDEN(64, Y2, Y6)
	WIDEN(96, Y3, Y7)
	ADDQ $128, SI
	CMPQ SI, CX
	JB   sixteen
	MERGE(Y1, Y5)
	MERGE(Y2, Y6)
	MERGE(Y3, Y7)
	MOVQ    lows+8(FP), AX
	MOVQ    highs+16(FP), BX
	VMOVDQU Y0, (AX)
	VMOVDQU Y4, (BX)
	VZEROUPPER
	RET

// func narrowAVX2(data *byte, values *Run, base int64, width int, shuffle *[16]byte)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-40
	MOVQ           data+0(FP), DI
	MOVQ           values+8(FP), SI
	VPBROADCASTQ   base+16(FP), Y1
	MOVQ           width+24(FP), DX
	MOVQ           shuffle+32(FP), AX
	VBROADCASTI128 (AX), Y2
	LEAQ           RUN(SI), CX

four:
	VMOVDQU      (SI), Y0
	VPSUBQ       Y1, Y0, Y0
	VPSHUFB      Y2, Y0, Y0
	VMOVDQU      X0, (DI)
	VEXTRACTI128 $1, Y0, (DI)(DX*2)
	LEAQ         (DI)(DX*4), DI
	ADDQ         $32, SI
	CMPQ         SI, CX
	JB           four
	VZEROUPPER
	RET

// func unpackAVX2(values []int64, data *byte, base int64, width int, shuffle *[16]byte)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-56
	MOVQ           values_base+0(FP), DI
	MOVQ           values_len+8(FP), CX
	MOVQ           data+24(FP), SI
	VPBROADCASTQ   base+32(FP), Y1
	MOVQ           width+40(FP), DX
	MOVQ           shuffle+48(FP), AX
	VBROADCASTI128 (AX), Y2
	LEAQ           (DI)(CX*8), CX

four:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(DX*2), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPADDQ      Y1, Y0, Y0
	VMOVDQU     Y0, (DI)
	LEAQ        (SI)(DX*4), SI
	ADDQ        $32, DI
	CMPQ        DI, CX
	JB          four
	VZEROUPPER
	RET
