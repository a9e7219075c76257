package record

import "strings"

// signatures name, in order, the arguments that the recorder reads; _ is one that it does not.
// A non-blocking or persistent collective is derived from its blocking form.
//
//	count type, counts, types   the data: one size, or one for each peer
//	other.count and so on       the other side, which is also the data if buffer is MPI_IN_PLACE
//	to tag, from from_tag       a message's envelope
//	old_comm                    a communicator that the call frees
//	child                       a new one, made by all members of comm
//	group_comm                  a new one, made by its own members; label tells concurrent ones apart
//	window, file                what the call acts on; old_ marks one that it frees, and new_ one that it makes
//	target                      a rank of the window
//	offset                      a place in the file's view
//	request                     the handle that the call returns
//	length requests             the handles that it acts on; or handle, for one that is passed by value
//	index, done indices, flag   which of them it completed
//	callback                    a function of the program that MPI is to call
//	group_handle and so on      where a group, datatype or operator is that the call makes or frees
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

	"Request_get_status":      "handle flag status",
	"Request_get_status_all":  "length requests flag status",
	"Request_get_status_any":  "length requests index flag status",
	"Request_get_status_some": "length requests done indices status",

	"Probe":   "from from_tag comm status",
	"Iprobe":  "from from_tag comm flag status",
	"Mprobe":  "from from_tag comm message status",
	"Improbe": "from from_tag comm flag message status",
	"Mrecv":   "_ count type message status",
	"Imrecv":  "_ count type message request",

	"Barrier":        "comm",
	"Bcast":          "_ count type root comm",
	"Reduce":         "_ _ count type op root comm",
	"Reduce_scatter": "_ _ counts type op comm",
	"Gather":         "buffer count type _ other.count other.type root comm",
	"Gatherv":        "buffer count type _ other.counts _ other.type root comm",
	"Scatter":        "_ other.count other.type buffer count type root comm",
	"Scatterv":       "_ other.counts _ other.type buffer count type root comm",

	"Allreduce Scan Exscan Reduce_scatter_block":              "_ _ count type op comm",
	"Allgather Alltoall Neighbor_allgather Neighbor_alltoall": "buffer count type _ other.count other.type comm",
	"Allgatherv Neighbor_allgatherv":                          "buffer count type _ other.counts _ other.type comm",
	"Alltoallv Neighbor_alltoallv":                            "buffer counts _ type _ other.counts _ other.type comm",
	"Alltoallw Neighbor_alltoallw":                            "buffer counts _ types _ other.counts _ other.types comm",

	"Comm_dup Comm_idup": "comm child",
	"Comm_dup_with_info Comm_idup_with_info Comm_create Cart_sub Intercomm_merge": "comm _ child",
	"Comm_split":                   "comm colour _ child",
	"Comm_split_type":              "comm _ _ _ child",
	"Cart_create Graph_create":     "comm _ _ _ _ child",
	"Dist_graph_create":            "comm _ _ _ _ _ _ _ child",
	"Dist_graph_create_adjacent":   "comm _ _ _ _ _ _ _ _ child",
	"Comm_create_group":            "comm group label group_comm",
	"Comm_create_from_group":       "group _ _ _ group_comm",
	"Intercomm_create":             "comm _ _ _ _ group_comm",
	"Intercomm_create_from_groups": "_ _ _ _ _ _ _ group_comm",
	"Comm_accept Comm_connect":     "_ _ _ comm group_comm",
	"Comm_join":                    "_ group_comm",
	"Comm_spawn":                   "_ _ _ _ _ comm group_comm _",
	"Comm_spawn_multiple":          "_ _ _ _ _ _ comm group_comm _",
	"Comm_free Comm_disconnect":    "old_comm",

	// The target's count and type are the ones that MPI never ignores. The other side is the origin's data, or its result.
	"Put Get":          "_ other.count other.type target _ count type window",
	"Rput Rget":        "_ other.count other.type target _ count type window request",
	"Accumulate":       "_ other.count other.type target _ count type op window",
	"Raccumulate":      "_ other.count other.type target _ count type op window request",
	"Get_accumulate":   "_ _ _ _ other.count other.type target _ count type op window",
	"Rget_accumulate":  "_ _ _ _ other.count other.type target _ count type op window request",
	"Fetch_and_op":     "_ _ type target _ op window",
	"Compare_and_swap": "_ _ _ type target _ window",

	"Win_create":                           "_ _ _ _ comm new_window",
	"Win_allocate Win_allocate_shared":     "_ _ _ comm _ new_window",
	"Win_create_dynamic":                   "_ comm new_window",
	"Win_free":                             "old_window",
	"Win_fence":                            "assertion window",
	"Win_post Win_start":                   "group _ window",
	"Win_test":                             "window flag",
	"Win_lock":                             "lock_type target _ window",
	"Win_lock_all":                         "_ window",
	"Win_unlock Win_flush Win_flush_local": "target window",
	"Win_complete Win_wait Win_unlock_all Win_flush_all Win_flush_local_all": "window",

	"File_open":        "comm path _ _ new_file",
	"File_close":       "old_file",
	"File_sync":        "file",
	"File_set_view":    "file _ _ _ _ _",
	"File_seek_shared": "file _ _",
	"File_set_size File_preallocate File_set_atomicity File_set_info": "file _",

	// A call that writes a file is derived from the one that reads.
	"File_read File_read_all File_read_shared File_read_ordered":   "file _ count type status",
	"File_read_at File_read_at_all":                                "file offset _ count type status",
	"File_iread File_iread_all File_iread_shared":                  "file _ count type request",
	"File_iread_at File_iread_at_all":                              "file offset _ count type request",
	"File_read_all_begin File_read_ordered_begin":                  "file _ count type",
	"File_read_at_all_begin":                                       "file offset _ count type",
	"File_read_all_end File_read_at_all_end File_read_ordered_end": "file _ status",

	"Comm_create_keyval Type_create_keyval Win_create_keyval Keyval_create":                 "callback callback _ _",
	"Comm_create_errhandler Win_create_errhandler File_create_errhandler Errhandler_create": "callback _",
	"Grequest_start": "callback callback callback _ _",

	"Group_free": "group_handle",
	"Comm_group Comm_remote_group Win_get_group File_get_group":               "_ group_handle",
	"Group_union Group_intersection Group_difference Group_from_session_pset": "_ _ group_handle",
	"Group_incl Group_excl Group_range_incl Group_range_excl":                 "_ _ _ group_handle",

	"Op_free":   "op_handle",
	"Op_create": "_ _ op_handle",

	"Type_free":           "datatype_handle",
	"Type_dup":            "_ datatype_handle",
	"Type_contiguous":     "_ _ datatype_handle",
	"Type_create_resized": "_ _ _ datatype_handle",
	"Type_vector Type_hvector Type_create_hvector Type_struct Type_create_struct": "_ _ _ _ datatype_handle",
	"Type_indexed Type_hindexed Type_create_hindexed":                             "_ _ _ _ datatype_handle",
	"Type_create_indexed_block Type_create_hindexed_block":                        "_ _ _ _ datatype_handle",
	"Type_create_subarray": "_ _ _ _ _ _ datatype_handle",
	"Type_create_darray":   "_ _ _ _ _ _ _ _ _ datatype_handle",

	"Abort Buffer_detach Buffer_flush Comm_detach_buffer Comm_flush_buffer Session_detach_buffer Session_flush_buffer": "_",
}

func argumentsByStem() map[string][]string {
	known := map[string][]string{}
	for stems, arguments := range signatures {
		for stem := range strings.FieldsSeq(stems) {
			known[stem] = strings.Fields(arguments)
			known[strings.Replace(stem, "read", "write", 1)] = known[stem]
		}
	}
	return known
}
