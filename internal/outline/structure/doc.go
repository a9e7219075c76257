// Package structure finds one program, with loops and branches, that a set of
// sequences could have come from. It knows nothing of MPI: a sequence is a
// list of symbols, and each stands for one place in a program.
//
// The result is a list of steps in nested loops. Each element of each sequence
// belongs to one step. Going on to a later step stays within a pass, and going
// back begins a new pass of the innermost loop that holds both steps.
//
// FromTree takes a call tree, and finds the loops of each function among its own calls. It holds no sequence.
//
// Infer has only the order. It works from the outside in, on the distinct stretches only:
//
//  1. It splits the flow graph of the stretches into its strongly connected
//     components, which follow each other.
//  2. In a component it looks for a pivot, which a loop passes once each time round.
//  3. If some call occurs just once and outside that loop, it cuts there. A
//     symbol that occurs on both sides becomes two steps.
//  4. Otherwise it cuts the stretches into the loop's passes, and starts again on those.
//
// A component with no such order, or one that would take too many steps, is a
// tangle: one step for each symbol, in the loops of its flow graph.
//
// Branches are not searched for. Walk reads them from which steps each pass takes.
package structure
