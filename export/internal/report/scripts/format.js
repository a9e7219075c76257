// What Go hands to the page; data.go says what it means. `go test -run TheTypes -update` writes this file.

export const Kind = { send: 2, recv: 3, post: 4, collective: 5 };
export const Status = { cancelled: 2, failed: 3, freed: 4 };
export const Activity = { waiting: 0, pointToPoint: 1, collective: 2, other: 3 };
export const ANY_PEER = -1;
export const NO_PEER = -3;
export const ANY_TAG = -1;
export const COLLECTIVE_EDGE = 2;
export const ORIGIN = 3;
export const FULL_BIN = 50;

/**
 * @typedef {object} Form
 * @property {string} name
 * @property {number} nodes
 * @property {boolean} drawn
 * @property {boolean} first
 */

/**
 * @typedef {object} Row
 * @property {number} rank
 * @property {number} thread
 * @property {number} first
 * @property {number} end
 * @property {number} from
 * @property {number} until
 */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {boolean} inSteps
 * @property {boolean} wide
 */

/**
 * @typedef {object} Note
 * @property {string} kind
 * @property {string} text
 * @property {string} brief
 * @property {string} row
 * @property {number} event
 * @property {number} lasted
 * @property {number} awaited
 */

/**
 * @typedef {object} PlaceText
 * @property {string} function
 * @property {string} site
 * @property {string} where
 * @property {number} activity
 * @property {string} traffic
 */

/**
 * @typedef {object} CodeText
 * @property {string} name
 * @property {string} brief
 */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} title
 * @property {string} letter
 * @property {string} key
 * @property {number} ranks
 * @property {Form[]} forms
 * @property {boolean} timed
 * @property {number} second
 * @property {number} start
 * @property {number} length
 * @property {number} wall
 * @property {number} skew
 * @property {Row[]} rows
 * @property {[number, number][]} stretches
 * @property {number} bins
 * @property {Column[]} columns
 * @property {Note[]} notes
 * @property {number[][]} cycles
 * @property {PlaceText[]} places
 * @property {CodeText[]} codes
 * @property {string[]} comms
 * @property {string[]} waitKinds
 * @property {boolean} hasTags
 */

/**
 * @typedef {object} ForecastTick
 * @property {string} name
 * @property {number} at
 */

/**
 * @typedef {object} ForecastLine
 * @property {string} name
 * @property {number[]} times
 */

/**
 * @typedef {object} ForecastChart
 * @property {string} axis
 * @property {number} recorded
 * @property {ForecastTick[]} ticks
 * @property {ForecastLine[]} lines
 */

/**
 * @typedef {object} Pairs
 * @property {string} kind
 * @property {number[]} source
 * @property {number[]} distance
 * @property {number[]} messages
 * @property {number[]} bytes
 * @property {number} omitted
 */

/**
 * @typedef {object} PassTimes
 * @property {number} first
 * @property {number} last
 * @property {number} from
 * @property {number} until
 * @property {number} time
 * @property {number} wait
 */

/**
 * @typedef {object} PassRow
 * @property {number} first
 * @property {number[]} rank
 * @property {number[]} work
 */

/**
 * @typedef {object} PassChart
 * @property {PassTimes[]} passes
 * @property {PassRow[]} rows
 * @property {[number, number][]} slow
 */

/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {string} value
 */

/**
 * @typedef {object} CodeTime
 * @property {number} code
 * @property {string} time
 */

/**
 * @typedef {object} Totals
 * @property {string} title
 * @property {Figure[]} figures
 * @property {CodeTime[]} [work]
 */

/**
 * @typedef {object} Box
 * @property {number} first
 * @property {number} end
 * @property {string} title
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 */

/**
 * @typedef {object} Layout
 * @property {number} width
 * @property {number} height
 * @property {number} nodeHeight
 * @property {Box[]} lanes
 * @property {Box[]} loops
 * @property {[number, number][]} ties
 * @property {string[]} labels
 * @property {number[]} x
 * @property {number[]} y
 * @property {number[]} w
 * @property {number[]} lane
 * @property {number[]} kind
 * @property {number[]} mark
 * @property {number[]} label
 * @property {number[]} from
 * @property {number[]} to
 * @property {number[]} edgeKind
 * @property {number[]} messages
 * @property {number[]} bytes
 */

/**
 * @typedef {object} Attribute
 * @property {string} name
 * @property {string} lines
 * @property {boolean} inSteps
 */

/**
 * @typedef {object} Parts
 * @property {Pairs[]} pairs
 * @property {PassChart} passes
 * @property {Record<string, Totals | undefined>} totals
 * @property {number[]} path
 * @property {Layout} picture
 * @property {Attribute[]} details
 */

/**
 * @typedef {object} Columns
 * @property {Float64Array} position
 * @property {Int32Array} call
 * @property {Int32Array} kind
 * @property {Int32Array} status
 * @property {Int32Array} repeat
 * @property {Int32Array} comm
 * @property {Int32Array} tag
 * @property {Int32Array} peer
 * @property {Float64Array} bytes
 * @property {Int32Array} partner
 * @property {Float64Array} gap
 * @property {Float64Array} duration
 * @property {Float64Array} offAxis
 * @property {Float64Array} wait
 * @property {Int32Array} waitKind
 * @property {Int32Array} cause
 * @property {Float64Array} ownClock
 * @property {Int32Array} step
 * @property {Int32Array} isVertex
 * @property {Int32Array} vertex
 * @property {Int32Array} folded
 * @property {Int32Array} condensed
 * @property {Int32Array} execution
 * @property {Int32Array} place
 * @property {Int32Array} code
 */
