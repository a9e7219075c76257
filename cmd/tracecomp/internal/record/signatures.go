package record

import "strings"

// signatures name, in order, the arguments that the recorder reads; _ is one that it does not.
// A non-blocking or persistent collective is derived from its blocking form.
//
//	count type, counts, types   the data: one size, or one for each peer
//	other.count and so on       the receive half; or the data, if buffer is MPI_IN_PLACE
//	to tag, from from_tag       a message's envelope
//	old_comm                    a communicator that the call frees
//	child                       a new one, made by all members of comm
//	group_comm                  a new one, made by its own members; label tells concurrent ones apart
//	request                     the handle that the call returns
//	length requests             the handles that it acts on
//	index, done indices, flag   which of them it completed
var signatures = map[string]string{
	"Send Bsend Rsend Ssend":                     "_ count type to tag comm",
	"Isend Ibsend Irsend Issend":                 "_ count type to tag comm request",
	"Send_init Bsend_init Rsend_init Ssend_init": "_ count type to tag comm request",
	"Recv":              "_ count type from from_tag comm status",
	"Irecv Recv_init":   "_ count type from from_tag comm request",
	"Psend_init":        "_ partitions count type to tag comm _ request",
	"Precv_init":        "_ partitions count type from from_tag comm _ request",
	"Sendrecv":          "_ count type to tag _ other.count other.type from from_tag comm status",
	"Isendrecv":         "_ count type to tag _ other.count other.type from from_tag comm request",
	"Sendrecv_replace":  "_ count type to tag from from_tag comm status",
	"Isendrecv_replace": "_ count type to tag from from_tag comm request",

	"Start Request_free Cancel": "requests",
	"Startall":                  "length requests",
	"Wait":                      "requests status",
	"Waitall":                   "length requests status",
	"Waitany":                   "length requests index status",
	"Waitsome Testsome":         "length requests done indices status",
	"Test":                      "requests flag status",
	"Testall":                   "length requests flag status",
	"Testany":                   "length requests index flag status",

	"Probe":   "from from_tag comm status",
	"Iprobe":  "from from_tag comm flag status",
	"Mprobe":  "from from_tag comm message status",
	"Improbe": "from from_tag comm flag message status",
	"Mrecv":   "_ _ _ message status",
	"Imrecv":  "_ _ _ message request",

	"Barrier":        "comm",
	"Bcast":          "_ count type root comm",
	"Reduce":         "_ _ count type _ root comm",
	"Reduce_scatter": "_ _ counts type _ comm",
	"Gather":         "buffer count type _ other.count other.type root comm",
	"Gatherv":        "buffer count type _ other.counts _ other.type root comm",
	"Scatter":        "_ other.count other.type buffer count type root comm",
	"Scatterv":       "_ other.counts _ other.type buffer count type root comm",

	"Allreduce Scan Exscan Reduce_scatter_block":              "_ _ count type _ comm",
	"Allgather Alltoall Neighbor_allgather Neighbor_alltoall": "buffer count type _ other.count other.type comm",
	"Allgatherv Neighbor_allgatherv":                          "buffer count type _ other.counts _ other.type comm",
	"Alltoallv Neighbor_alltoallv":                            "buffer counts _ type _ other.counts _ other.type comm",
	"Alltoallw Neighbor_alltoallw":                            "buffer counts _ types _ other.counts _ other.types comm",

	"Comm_dup Comm_idup": "comm child",
	"Comm_dup_with_info Comm_idup_with_info Comm_create Cart_sub Intercomm_merge": "comm _ child",
	"Comm_split":                   "comm _ _ child",
	"Comm_split_type":              "comm _ _ _ child",
	"Cart_create Graph_create":     "comm _ _ _ _ child",
	"Dist_graph_create":            "comm _ _ _ _ _ _ _ child",
	"Dist_graph_create_adjacent":   "comm _ _ _ _ _ _ _ _ child",
	"Comm_create_group":            "comm _ label group_comm",
	"Comm_create_from_group":       "_ _ _ _ group_comm",
	"Intercomm_create":             "comm _ _ _ _ group_comm",
	"Intercomm_create_from_groups": "_ _ _ _ _ _ _ group_comm",
	"Comm_accept Comm_connect":     "_ _ _ comm group_comm",
	"Comm_join":                    "_ group_comm",
	"Comm_spawn":                   "_ _ _ _ _ comm group_comm _",
	"Comm_spawn_multiple":          "_ _ _ _ _ _ comm group_comm _",
	"Comm_free Comm_disconnect":    "old_comm",

	"Put Get Accumulate Get_accumulate": "_ count type",
	"Rput Rget":                         "_ count type _ _ _ _ _ request",
	"Raccumulate":                       "_ count type _ _ _ _ _ _ request",
	"Rget_accumulate":                   "_ count type _ _ _ _ _ _ _ _ _ request",
}

func argumentsByStem() map[string][]string {
	known := map[string][]string{}
	for stems, arguments := range signatures {
		for stem := range strings.FieldsSeq(stems) {
			known[stem] = strings.Fields(arguments)
		}
	}
	return known
}
