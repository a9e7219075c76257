package trace

// functionTable is the one list of MPI functions. Names are without their prefix.
var functionTable = []struct {
	like  Function
	names string
}{
	{Function{Class: ClassInit}, "Init Init_thread"},
	{Function{Class: ClassFinalize}, "Finalize"},
	{Function{Class: ClassSend}, "Send Rsend"},
	{Function{Class: ClassSend, Buffered: true}, "Bsend"},
	{Function{Class: ClassSend, Synchronous: true}, "Ssend"},
	{Function{Class: ClassSend, NonBlocking: true}, "Isend Irsend"},
	{Function{Class: ClassSend, NonBlocking: true, Buffered: true}, "Ibsend"},
	{Function{Class: ClassSend, NonBlocking: true, Synchronous: true}, "Issend"},
	{Function{Class: ClassRecv}, "Recv"},
	{Function{Class: ClassRecv, NonBlocking: true}, "Irecv"},
	{Function{Class: ClassSendrecv}, "Sendrecv Sendrecv_replace"},
	{Function{Class: ClassSendrecv, NonBlocking: true}, "Isendrecv Isendrecv_replace"},
	{Function{Class: ClassPrepareSend}, "Send_init Rsend_init Psend_init"},
	{Function{Class: ClassPrepareSend, Buffered: true}, "Bsend_init"},
	{Function{Class: ClassPrepareSend, Synchronous: true}, "Ssend_init"},
	{Function{Class: ClassPrepareRecv}, "Recv_init Precv_init"},
	{Function{Class: ClassStart, NonBlocking: true}, "Start Startall"},
	{Function{Class: ClassComplete}, "Wait Waitall Mrecv"},
	{Function{Class: ClassComplete, Chooses: true}, "Waitany Waitsome"},
	{Function{Class: ClassComplete, NonBlocking: true}, "Test Testall"},
	{Function{Class: ClassComplete, NonBlocking: true, Chooses: true}, "Testany Testsome"},
	{Function{Class: ClassProbe}, "Probe Mprobe"},
	{Function{Class: ClassProbe, NonBlocking: true}, "Iprobe Improbe"},
	{Function{Class: ClassFree}, "Request_free"},
	{Function{Class: ClassCollective, Flow: FlowFromRoot}, "Bcast Scatter Scatterv"},
	{Function{Class: ClassCollective, Flow: FlowFromRoot, NonBlocking: true}, "Ibcast Iscatter Iscatterv"},
	{Function{Class: ClassCollective, Flow: FlowToRoot}, "Reduce Gather Gatherv"},
	{Function{Class: ClassCollective, Flow: FlowToRoot, NonBlocking: true}, "Ireduce Igather Igatherv"},
	{Function{Class: ClassCollective, Flow: FlowAllToAll}, `
		Allreduce Allgather Allgatherv Alltoall Reduce_scatter Reduce_scatter_block`},
	{Function{Class: ClassCollective, Flow: FlowAllToAll, NonBlocking: true}, `
		Iallreduce Iallgather Iallgatherv Ialltoall Ireduce_scatter Ireduce_scatter_block`},
	{Function{Class: ClassCollective, Flow: FlowBarrier}, "Barrier"},
	{Function{Class: ClassCollective, Flow: FlowBarrier, NonBlocking: true}, "Ibarrier"},
	{Function{Class: ClassCollective, Flow: FlowPrefix}, "Scan Exscan"},
	{Function{Class: ClassCollective, Flow: FlowPrefix, NonBlocking: true}, "Iscan Iexscan"},
	{Function{Class: ClassCollective, Flow: FlowSparse}, `
		Alltoallv Alltoallw Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv
		Neighbor_alltoallw`},
	{Function{Class: ClassCollective, Flow: FlowSparse, NonBlocking: true}, `
		Ialltoallv Ialltoallw Ineighbor_allgather Ineighbor_allgatherv Ineighbor_alltoall Ineighbor_alltoallv
		Ineighbor_alltoallw`},
	{Function{Class: ClassOneSided}, `
		Put Get Accumulate Get_accumulate Fetch_and_op Compare_and_swap Rput Rget Raccumulate Rget_accumulate`},
	{Function{Class: ClassCommunicator}, `
		Comm_dup Comm_dup_with_info Comm_idup Comm_idup_with_info Comm_split Comm_split_type Comm_create
		Comm_create_group Comm_create_from_group Comm_free Comm_accept Comm_connect Comm_disconnect Comm_join
		Comm_spawn Comm_spawn_multiple Intercomm_create Intercomm_create_from_groups Intercomm_merge Cart_create
		Cart_sub Graph_create Dist_graph_create Dist_graph_create_adjacent`},
	{Function{Class: ClassLocal}, `
		Abort Add_error_class Add_error_code Add_error_string Address Aint_add Aint_diff Allgather_init
		Allgatherv_init Alloc_mem Allreduce_init Alltoall_init Alltoallv_init Alltoallw_init Attr_delete Attr_get
		Attr_put Barrier_init Bcast_init Buffer_attach Buffer_detach Cancel Cart_coords Cart_get Cart_map Cart_rank
		Cart_shift Cartdim_get Close_port Comm_call_errhandler Comm_compare Comm_create_errhandler
		Comm_create_keyval Comm_delete_attr Comm_free_keyval Comm_get_attr Comm_get_errhandler Comm_get_info
		Comm_get_name Comm_get_parent Comm_group Comm_rank Comm_remote_group Comm_remote_size Comm_set_attr
		Comm_set_errhandler Comm_set_info Comm_set_name Comm_size Comm_test_inter Dims_create Dist_graph_neighbors
		Dist_graph_neighbors_count Errhandler_create Errhandler_free Errhandler_get Errhandler_set Error_class
		Error_string Exscan_init File_call_errhandler File_close File_create_errhandler File_delete File_get_amode
		File_get_atomicity File_get_byte_offset File_get_errhandler File_get_group File_get_info File_get_position
		File_get_position_shared File_get_size File_get_type_extent File_get_view File_iread File_iread_all
		File_iread_at File_iread_at_all File_iread_shared File_iwrite File_iwrite_all File_iwrite_at
		File_iwrite_at_all File_iwrite_shared File_open File_preallocate File_read File_read_all File_read_all_begin
		File_read_all_end File_read_at File_read_at_all File_read_at_all_begin File_read_at_all_end
		File_read_ordered File_read_ordered_begin File_read_ordered_end File_read_shared File_seek File_seek_shared
		File_set_atomicity File_set_errhandler File_set_info File_set_size File_set_view File_sync File_write
		File_write_all File_write_all_begin File_write_all_end File_write_at File_write_at_all
		File_write_at_all_begin File_write_at_all_end File_write_ordered File_write_ordered_begin
		File_write_ordered_end File_write_shared Finalized Free_mem Gather_init Gatherv_init Get_address Get_count
		Get_elements Get_elements_x Get_library_version Get_processor_name Get_version Graph_get Graph_map
		Graph_neighbors Graph_neighbors_count Graphdims_get Grequest_complete Grequest_start Group_compare
		Group_difference Group_excl Group_free Group_from_session_pset Group_incl Group_intersection
		Group_range_excl Group_range_incl Group_rank Group_size Group_translate_ranks Group_union Imrecv Info_create
		Info_create_env Info_delete Info_dup Info_free Info_get Info_get_nkeys Info_get_nthkey Info_get_string
		Info_get_valuelen Info_set Initialized Is_thread_main Keyval_create Keyval_free Lookup_name
		Neighbor_allgather_init Neighbor_allgatherv_init Neighbor_alltoall_init Neighbor_alltoallv_init
		Neighbor_alltoallw_init Op_commutative Op_create Op_free Open_port Pack Pack_external Pack_external_size
		Pack_size Parrived Pcontrol Pready Pready_list Pready_range Publish_name Query_thread Reduce_init
		Reduce_local Reduce_scatter_block_init Reduce_scatter_init Register_datarep Request_get_status Scan_init
		Scatter_init Scatterv_init Session_call_errhandler Session_create_errhandler Session_finalize
		Session_get_errhandler Session_get_info Session_get_nth_pset Session_get_num_psets Session_get_pset_info
		Session_init Session_set_errhandler Status_set_cancelled Status_set_elements Status_set_elements_x
		Test_cancelled Topo_test Type_commit Type_contiguous Type_create_darray Type_create_f90_complex
		Type_create_f90_integer Type_create_f90_real Type_create_hindexed Type_create_hindexed_block
		Type_create_hvector Type_create_indexed_block Type_create_keyval Type_create_resized Type_create_struct
		Type_create_subarray Type_delete_attr Type_dup Type_extent Type_free Type_free_keyval Type_get_attr
		Type_get_contents Type_get_envelope Type_get_extent Type_get_extent_x Type_get_name Type_get_true_extent
		Type_get_true_extent_x Type_hindexed Type_hvector Type_indexed Type_lb Type_match_size Type_set_attr
		Type_set_name Type_size Type_size_x Type_struct Type_ub Type_vector Unpack Unpack_external Unpublish_name
		Win_allocate Win_allocate_shared Win_attach Win_call_errhandler Win_complete Win_create Win_create_dynamic
		Win_create_errhandler Win_create_keyval Win_delete_attr Win_detach Win_fence Win_flush Win_flush_all
		Win_flush_local Win_flush_local_all Win_free Win_free_keyval Win_get_attr Win_get_errhandler Win_get_group
		Win_get_info Win_get_name Win_lock Win_lock_all Win_post Win_set_attr Win_set_errhandler Win_set_info
		Win_set_name Win_shared_query Win_start Win_sync Win_test Win_unlock Win_unlock_all Win_wait Wtick Wtime`},
}
