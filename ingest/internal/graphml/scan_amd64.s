//go:build !purego

#include "textflag.h"

#define SPLAT(byte, X, Y) MOVL $byte, AX; VMOVD AX, X; VPBROADCASTB X, Y

#define LENGTH 128(BX)
#define CLOSER 136(BX)
#define READING 137(BX)
#define LAST 140(BX)
#define PIECE 144 // the size of a piece
#define FOUND 512 // the size of a found

#define AS_WHOLE 1
#define AS_SECONDS 2
#define AS_NOTHING 3

DATA words<>+0(SB)/8, $0x3030303030303030
DATA words<>+8(SB)/8, $0x7676767676767676
DATA words<>+16(SB)/8, $0x8080808080808080
DATA words<>+24(SB)/8, $0x00ff00ff00ff00ff
DATA words<>+32(SB)/8, $0x0000ffff0000ffff
DATA words<>+40(SB)/8, $0x0000271000000001
GLOBL words<>(SB), RODATA|NOPTR, $48

// DIGITS loads the word at a place, with a digit's value in each byte. bits is 8 times the number of leading digits.
#define DIGITS(place, word, bits) \
	MOVQ   place, word           \
	XORQ   words<>+0(SB), word   \
	MOVQ   words<>+8(SB), bits   \
	ADDQ   word, bits            \
	ORQ    word, bits            \
	ANDQ   words<>+16(SB), bits  \
	TZCNTQ bits, bits            \
	ANDL   $0x78, bits

// VALUE turns a word of eight digits into their number.
#define VALUE(word) \
	IMUL3Q $2561, word, word     \
	SHRQ   $8, word              \
	ANDQ   words<>+24(SB), word  \
	IMUL3Q $6553601, word, word  \
	SHRQ   $16, word             \
	ANDQ   words<>+32(SB), word  \
	IMULQ  words<>+40(SB), word  \
	SHRQ   $32, word

// WHOLE reads the digits at DX into AX, and sets R11 to their end.
#define WHOLE \
	DIGITS((DX), AX, CX)         \
	MOVL  CX, R11                \
	SHRL  $3, R11                \
	ADDQ  DX, R11                \
	MOVL  CX, R13                \
	NEGL  R13                    \
	SHLXQ R13, AX, AX            \
	VALUE(AX)                    \
	CMPQ  AX, (R10)(CX*1)        \
	JLT   extent

// func scanAVX2(text []byte, at int, pieces []piece, values []found, leastOf *[9]int64) (count int)
//
//	SI  the text          DX  the place in it    R8   the last place at which a piece may start
//	BX  the piece         DI  its value          R9   the newlines so far, in the high half
//	R10 leastOf           R12 the elements so far
TEXT ·scanAVX2(SB), NOSPLIT, $0-96
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), R8
	LEAQ -96(SI)(R8*1), R8 // room for a piece and a number
	MOVQ at+24(FP), DX
	ADDQ SI, DX
	MOVQ leastOf+80(FP), R10
	XORQ R9, R9
	XORQ R12, R12
	SPLAT(0x3c, X10, Y10) // <
	SPLAT(0x26, X11, Y11) // &
	SPLAT(0x1f, X12, Y12) // the last control character
	SPLAT(0x0a, X13, Y13) // newline
	SPLAT(0x09, X14, Y14) // tab

element:
	MOVQ pieces_base+32(FP), BX
	MOVQ values_base+56(FP), DI
	LEAQ (DI)(R12*8), DI

piece:
	CMPQ    DX, R8
	JGT     done
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VPXOR   (BX), Y0, Y0
	VPXOR   32(BX), Y1, Y1
	VPAND   64(BX), Y0, Y0
	VPAND   96(BX), Y1, Y1
	VPOR    Y0, Y1, Y0
	VPTEST  Y0, Y0
	JNZ     done
	ADDQ    LENGTH, DX
	CMPB    READING, $AS_WHOLE
	JB      extent
	JA      other
	WHOLE

closer:
	MOVBLZX (R11), CX
	CMPB    CX, CLOSER
	JNE     extent

expected:
	SUBQ DX, R11
	MOVL LAST, CX
	CMPQ R11, CX
	JNE  unexpected
	ADDQ CX, DX

next:
	MOVQ AX, (DI)
	ADDQ $FOUND, DI
	ADDQ $PIECE, BX
	JMP  piece

unexpected:
	MOVL R11, LAST
	ADDQ R11, DX
	JMP  next

other:
	CMPB READING, $AS_NOTHING
	JB   seconds
	JEQ  next
	MOVQ DX, AX
	SUBQ SI, AX
	ADDQ R9, AX
	MOVQ AX, (DI)
	INCQ R12
	CMPQ R12, $64
	JB   element

done:
	VZEROUPPER
	MOVQ R12, count+88(FP)
	RET

seconds:
	WHOLE
	CMPQ   AX, $1000000
	JAE    extent
	IMUL3Q $1000000000, AX, AX
	CMPB   (R11), $0x2e // the point
	JNE    closer
	DIGITS(1(R11), R13, CX)
	BZHIQ  CX, R13, R13
	SHRL   $3, CX
	LEAQ   1(R11)(CX*1), R11
	VALUE(R13)
	LEAQ   (R13)(R13*4), R13
	LEAQ   (AX)(R13*2), AX

	// A ninth decimal may follow.
	MOVBLZX (R11), CX
	SUBL    $0x30, CX
	LEAQ    (AX)(CX*1), R13
	CMPL    CX, $10
	CMOVQCS R13, AX
	ADCQ    $0, R11
	JMP     closer

extent:
	VPBROADCASTB CLOSER, Y9
	MOVQ         DX, R11

value:
	CMPQ      R11, R8
	JGT       done
	VMOVDQU   (R11), Y0
	VPCMPEQB  Y9, Y0, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, CX

	// The rare bytes are checked aside, so that the next piece need not wait for them.
	VPMINUB   Y12, Y0, Y3
	VPCMPEQB  Y3, Y0, Y3
	VPCMPEQB  Y10, Y0, Y2
	VPCMPEQB  Y11, Y0, Y4
	VPOR      Y2, Y4, Y2
	VPOR      Y2, Y3, Y3
	VPMOVMSKB Y3, R13
	BZHIL     CX, R13, R13
	JNZ       rare

plain:
	ADDQ  CX, R11
	TESTL AX, AX
	JZ    value
	MOVQ  DX, AX
	SUBQ  SI, AX
	SHLQ  $32, AX
	SUBQ  SI, AX
	ADDQ  R11, AX
	NOTQ  AX
	JMP   expected

rare:
	// Only newlines and tabs may stay.
	VPCMPEQB  Y13, Y0, Y4
	VPCMPEQB  Y14, Y0, Y5
	VPOR      Y4, Y5, Y5
	VPANDN    Y3, Y5, Y3
	VPMOVMSKB Y3, R13
	BZHIL     CX, R13, R13
	JNZ       done
	VPMOVMSKB Y4, R13
	BZHIL     CX, R13, R13
	POPCNTL   R13, R13
	SHLQ      $32, R13
	ADDQ      R13, R9
	JMP       plain
