package trace

// functionTable is the one list of MPI functions. Names are without their prefix.
var functionTable = []struct {
	like  Function
	names string
}{
	{Function{Class: ClassInit}, "Init Init_thread"},
	{Function{Class: ClassFinalize}, "Finalize"},
	{Function{Class: ClassSend}, "Send"},
	{Function{Class: ClassSend, Ready: true}, "Rsend"},
	{Function{Class: ClassSend, Buffered: true}, "Bsend"},
	{Function{Class: ClassSend, Synchronous: true}, "Ssend"},
	{Function{Class: ClassSend, NonBlocking: true}, "Isend"},
	{Function{Class: ClassSend, NonBlocking: true, Ready: true}, "Irsend"},
	{Function{Class: ClassSend, NonBlocking: true, Buffered: true}, "Ibsend"},
	{Function{Class: ClassSend, NonBlocking: true, Synchronous: true}, "Issend"},
	{Function{Class: ClassRecv}, "Recv"},
	{Function{Class: ClassRecv, NonBlocking: true}, "Irecv"},
	{Function{Class: ClassSendrecv}, "Sendrecv Sendrecv_replace"},
	{Function{Class: ClassSendrecv, NonBlocking: true}, "Isendrecv Isendrecv_replace"},
	{Function{Class: ClassPrepareSend}, "Send_init Psend_init"},
	{Function{Class: ClassPrepareSend, Ready: true}, "Rsend_init"},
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
	{Function{Class: ClassCollective, Flow: FlowAllToAll}, "Allreduce Allgather Allgatherv Alltoall Reduce_scatter_block"},
	{Function{Class: ClassCollective, Flow: FlowAllToAll, UnevenResults: true}, "Reduce_scatter"},
	{Function{Class: ClassCollective, Flow: FlowAllToAll, NonBlocking: true}, `
		Iallreduce Iallgather Iallgatherv Ialltoall Ireduce_scatter_block`},
	{Function{Class: ClassCollective, Flow: FlowAllToAll, UnevenResults: true, NonBlocking: true}, "Ireduce_scatter"},
	{Function{Class: ClassCollective, Flow: FlowBarrier}, "Barrier"},
	{Function{Class: ClassCollective, Flow: FlowBarrier, NonBlocking: true}, "Ibarrier"},
	{Function{Class: ClassCollective, Flow: FlowPrefix}, "Scan Exscan"},
	{Function{Class: ClassCollective, Flow: FlowPrefix, NonBlocking: true}, "Iscan Iexscan"},
	{Function{Class: ClassCollective, Flow: FlowSparse}, "Alltoallv Alltoallw"},
	{Function{Class: ClassCollective, Flow: FlowSparse, NonBlocking: true}, "Ialltoallv Ialltoallw"},
	{Function{Class: ClassCollective, Flow: FlowSparse, Neighbors: true}, `
		Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw`},
	{Function{Class: ClassCollective, Flow: FlowSparse, Neighbors: true, NonBlocking: true}, `
		Ineighbor_allgather Ineighbor_allgatherv Ineighbor_alltoall Ineighbor_alltoallv Ineighbor_alltoallw`},
	{Function{Class: ClassOneSided, On: ObjectWindow, Writes: true}, "Put Accumulate Rput Raccumulate"},
	{Function{Class: ClassOneSided, On: ObjectWindow, Reads: true}, "Get Rget"},
	{Function{Class: ClassOneSided, On: ObjectWindow, Reads: true, Writes: true}, `
		Get_accumulate Fetch_and_op Compare_and_swap Rget_accumulate`},
	{Function{Class: ClassCommunicator, Joint: true, Makes: true}, `
		Comm_dup Comm_dup_with_info Comm_idup Comm_idup_with_info Comm_create Comm_accept
		Comm_connect Comm_spawn Comm_spawn_multiple Intercomm_create Intercomm_merge Cart_create Cart_sub Graph_create
		Dist_graph_create Dist_graph_create_adjacent`},
	{Function{Class: ClassCommunicator, Joint: true, Makes: true, HearsAll: true}, "Comm_split Comm_split_type"},
	{Function{Class: ClassCommunicator, Makes: true}, `
		Comm_create_group Comm_create_from_group Comm_join Intercomm_create_from_groups`},
	{Function{Class: ClassCommunicator, Joint: true, Frees: true}, "Comm_free Comm_disconnect"},
	{Function{Class: ClassLocal, Joint: true}, `
		Allgather_init Allgatherv_init Allreduce_init Alltoall_init Alltoallv_init Alltoallw_init Barrier_init
		Bcast_init Exscan_init Gather_init Gatherv_init Neighbor_allgather_init Neighbor_allgatherv_init
		Neighbor_alltoall_init Neighbor_alltoallv_init Neighbor_alltoallw_init Reduce_init Reduce_scatter_block_init
		Reduce_scatter_init Scan_init Scatter_init Scatterv_init`},
	{Function{Class: ClassLocal, Joint: true, Makes: true}, `
		Win_create Win_create_dynamic Win_allocate Win_allocate_shared File_open`},
	{Function{Class: ClassLocal, On: ObjectWindow, Joint: true, Frees: true}, "Win_free"},
	{Function{Class: ClassLocal, On: ObjectWindow, Joint: true, Epoch: EpochFence}, "Win_fence"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochLock}, "Win_lock Win_lock_all"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochUnlock}, "Win_unlock Win_unlock_all"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochFlush}, `
		Win_flush Win_flush_all Win_flush_local Win_flush_local_all`},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochStart}, "Win_start"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochComplete}, "Win_complete"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochPost}, "Win_post"},
	{Function{Class: ClassLocal, On: ObjectWindow, Epoch: EpochWait}, "Win_wait Win_test"},
	{Function{Class: ClassLocal, On: ObjectFile, Joint: true, Frees: true}, "File_close"},
	{Function{Class: ClassLocal, On: ObjectFile, Joint: true}, `
		File_set_view File_set_size File_preallocate File_sync File_seek_shared File_set_atomicity File_set_info
		File_read_all_end File_read_at_all_end File_read_ordered_end File_write_all_end File_write_at_all_end
		File_write_ordered_end`},
	{Function{Class: ClassLocal, On: ObjectFile, Reads: true}, `
		File_read File_read_at File_read_shared File_iread File_iread_at File_iread_shared`},
	{Function{Class: ClassLocal, On: ObjectFile, Reads: true, Joint: true}, `
		File_read_all File_read_at_all File_read_ordered File_read_all_begin File_read_at_all_begin
		File_read_ordered_begin File_iread_all File_iread_at_all`},
	{Function{Class: ClassLocal, On: ObjectFile, Writes: true}, `
		File_write File_write_at File_write_shared File_iwrite File_iwrite_at File_iwrite_shared`},
	{Function{Class: ClassLocal, On: ObjectFile, Writes: true, Joint: true}, `
		File_write_all File_write_at_all File_write_ordered File_write_all_begin File_write_at_all_begin
		File_write_ordered_begin File_iwrite_all File_iwrite_at_all`},
	{Function{Class: ClassLocal, Peeks: true}, `
		Request_get_status Request_get_status_all Request_get_status_any Request_get_status_some`},
	{Function{Class: ClassLocal}, `
		Abi_get_fortran_booleans Abi_get_fortran_info Abi_get_info Abi_get_version Abi_set_fortran_booleans
		Abi_set_fortran_info Abort Add_error_class Add_error_code Add_error_string Address Aint_add Aint_diff
		Alloc_mem Attr_delete Attr_get Attr_put Buffer_attach Buffer_detach Buffer_flush Buffer_iflush Cancel
		Cart_coords Cart_get Cart_map Cart_rank Cart_shift Cartdim_get Close_port Comm_attach_buffer Comm_c2f
		Comm_call_errhandler Comm_compare Comm_create_errhandler Comm_create_keyval Comm_delete_attr
		Comm_detach_buffer Comm_f2c Comm_flush_buffer Comm_free_keyval Comm_fromint Comm_get_attr Comm_get_errhandler
		Comm_get_info Comm_get_name Comm_get_parent Comm_group Comm_iflush_buffer Comm_rank Comm_remote_group
		Comm_remote_size Comm_set_attr Comm_set_errhandler Comm_set_info Comm_set_name Comm_size Comm_test_inter
		Comm_toint Dims_create Dist_graph_neighbors Dist_graph_neighbors_count Errhandler_c2f Errhandler_create
		Errhandler_f2c Errhandler_free Errhandler_fromint Errhandler_get Errhandler_set Errhandler_toint Error_class
		Error_string File_c2f File_call_errhandler File_create_errhandler File_delete File_f2c File_fromint
		File_get_amode File_get_atomicity File_get_byte_offset File_get_errhandler File_get_group File_get_info
		File_get_position File_get_position_shared File_get_size File_get_type_extent File_get_view File_seek
		File_set_errhandler File_toint Finalized Free_mem Get_address Get_count Get_elements Get_elements_x
		Get_hw_resource_info Get_library_version Get_processor_name Get_version Graph_get Graph_map Graph_neighbors
		Graph_neighbors_count Graphdims_get Grequest_complete Grequest_start Group_c2f Group_compare Group_difference
		Group_excl Group_f2c Group_free Group_from_session_pset Group_fromint Group_incl Group_intersection
		Group_range_excl Group_range_incl Group_rank Group_size Group_toint Group_translate_ranks Group_union Imrecv
		Info_c2f Info_create Info_create_env Info_delete Info_dup Info_f2c Info_free Info_fromint Info_get
		Info_get_nkeys Info_get_nthkey Info_get_string Info_get_valuelen Info_set Info_toint Initialized
		Is_thread_main Keyval_create Keyval_free Lookup_name Message_c2f Message_f2c Message_fromint Message_toint
		Op_c2f Op_commutative Op_create Op_f2c Op_free Op_fromint Op_toint Open_port Pack Pack_external
		Pack_external_size Pack_size Parrived Pcontrol Pready Pready_list Pready_range Publish_name Query_thread
		Reduce_local Register_datarep Remove_error_class Remove_error_code Remove_error_string Request_c2f Request_f2c
		Request_fromint Request_toint Session_attach_buffer Session_c2f Session_call_errhandler
		Session_create_errhandler Session_detach_buffer Session_f2c Session_finalize Session_flush_buffer
		Session_fromint Session_get_errhandler Session_get_info Session_get_nth_pset Session_get_num_psets
		Session_get_pset_info Session_iflush_buffer Session_init Session_set_errhandler Session_set_info Session_toint
		Status_c2f Status_c2f08 Status_f082c Status_f082f Status_f2c Status_f2f08 Status_get_error Status_get_source
		Status_get_tag Status_set_cancelled Status_set_elements Status_set_elements_x Status_set_error
		Status_set_source Status_set_tag Test_cancelled Topo_test Type_c2f Type_commit Type_contiguous
		Type_create_darray Type_create_f90_complex Type_create_f90_integer Type_create_f90_real Type_create_hindexed
		Type_create_hindexed_block Type_create_hvector Type_create_indexed_block Type_create_keyval
		Type_create_resized Type_create_struct Type_create_subarray Type_delete_attr Type_dup Type_extent Type_f2c
		Type_free Type_free_keyval Type_fromint Type_get_attr Type_get_contents Type_get_envelope Type_get_extent
		Type_get_extent_x Type_get_name Type_get_true_extent Type_get_true_extent_x Type_get_value_index Type_hindexed
		Type_hvector Type_indexed Type_lb Type_match_size Type_set_attr Type_set_name Type_size Type_size_x
		Type_struct Type_toint Type_ub Type_vector Unpack Unpack_external Unpublish_name Win_attach Win_c2f
		Win_call_errhandler Win_create_errhandler Win_create_keyval Win_delete_attr Win_detach Win_f2c Win_free_keyval
		Win_fromint Win_get_attr Win_get_errhandler Win_get_group Win_get_info Win_get_name Win_set_attr
		Win_set_errhandler Win_set_info Win_set_name Win_shared_query Win_sync Win_toint Wtick Wtime`},
}
