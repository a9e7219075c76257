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
