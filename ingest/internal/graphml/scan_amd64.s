//go:build !purego

#include "textflag.h"

#define SPLAT(byte, X, Y) MOVL $byte, AX; VMOVD AX, X; VPBROADCASTB X, Y

// func scanAVX2(text []byte, at int, pieces []piece, fixed []byte, found []extent) (count int)
//
//	SI  text            DX  at             R8  the last at which a vector can be loaded
//	BX  the piece       R9  past the last  R12 the elements so far
//	DI  the next extent R10 past the last
TEXT ·scanAVX2(SB), NOSPLIT, $0-112
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), R8
	SUBQ $32, R8
	MOVQ at+24(FP), DX
	MOVQ pieces_len+40(FP), AX
	LEAQ (AX)(AX*2), AX
	MOVQ pieces_base+32(FP), R9
	LEAQ (R9)(AX*4), R9
	MOVQ found_base+80(FP), DI
	MOVQ found_len+88(FP), R10
	LEAQ (DI)(R10*8), R10
	XORQ R12, R12
	SPLAT(0x3c, X10, Y10) // <
	SPLAT(0x26, X11, Y11) // &
	SPLAT(0x1f, X12, Y12) // the last control character
	SPLAT(0x0a, X13, Y13) // newline
	SPLAT(0x09, X14, Y14) // tab

element:
	MOVQ pieces_base+32(FP), BX

piece:
	CMPQ DI, R10
	JAE  done
	MOVL 0(BX), R11
	ADDQ fixed_base+56(FP), R11
	MOVL 4(BX), CX

compare:
	CMPQ      DX, R8
	JGT       done
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPEQB  (R11), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	CMPQ      CX, $32
	JLE       rest
	TESTL     AX, AX
	JNZ       done
	ADDQ      $32, DX
	ADDQ      $32, R11
	SUBQ      $32, CX
	JMP       compare

rest:
	BZHIL        CX, AX, AX
	JNZ          done
	ADDQ         CX, DX
	MOVL         DX, 0(DI)
	CMPL         8(BX), $0
	JEQ          found
	VPBROADCASTB 8(BX), Y9

value:
	CMPQ      DX, R8
	JGT       done
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPEQB  Y9, Y0, Y1
	VPCMPEQB  Y10, Y0, Y2
	VPOR      Y2, Y1, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, CX

	// The rare bytes are checked aside, so that the next piece need not wait for them.
	VPMINUB   Y12, Y0, Y3
	VPCMPEQB  Y3, Y0, Y3
	VPCMPEQB  Y13, Y0, Y4
	VPCMPEQB  Y14, Y0, Y5
	VPOR      Y5, Y4, Y4
	VPANDN    Y3, Y4, Y3
	VPCMPEQB  Y11, Y0, Y4
	VPOR      Y4, Y3, Y3
	VPMOVMSKB Y3, R13
	BZHIL     CX, R13, R13
	JNZ       done
	ADDQ      CX, DX
	TESTL     AX, AX
	JZ        value

found:
	MOVL DX, 4(DI)
	ADDQ $8, DI
	ADDQ $12, BX
	CMPQ BX, R9
	JB   piece
	INCQ R12
	JMP  element

done:
	VZEROUPPER
	MOVQ R12, count+104(FP)
	RET
