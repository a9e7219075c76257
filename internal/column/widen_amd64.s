//go:build !purego

#include "textflag.h"

// A row is four vectors, of which the last overlaps the third.
#define EACH(DO) DO(0, Y0, Y4); DO(32, Y1, Y5); DO(64, Y2, Y6); DO(72, Y3, Y7)

#define LOAD(at, LOW, HIGH) VMOVDQU at(AX), LOW; VMOVDQU at(BX), HIGH
#define SAVE(at, LOW, HIGH) VMOVDQU LOW, at(AX); VMOVDQU HIGH, at(BX)
#define WIDEN(at, LOW, HIGH) \
	VMOVDQU   at(SI), Y8       \
	VPCMPGTQ  Y8, LOW, Y9      \
	VBLENDVPD Y9, Y8, LOW, LOW \
	VPCMPGTQ  HIGH, Y8, Y10    \
	VBLENDVPD Y10, Y8, HIGH, HIGH

// func widenAVX2(rows []Row, lows, highs *Row)
TEXT ·widenAVX2(SB), NOSPLIT, $0-40
	MOVQ rows_base+0(FP), SI
	MOVQ rows_len+8(FP), CX
	MOVQ lows+24(FP), AX
	MOVQ highs+32(FP), BX
	EACH(LOAD)

row:
	DECQ CX
	JS   done
	EACH(WIDEN)
	ADDQ $104, SI
	JMP  row

done:
	EACH(SAVE)
	VZEROUPPER
	RET
