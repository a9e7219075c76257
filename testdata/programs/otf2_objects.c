/* otf2_objects FOLDER: writes, with the OTF2 library, the records that Score-P gives two ranks' one-sided and file calls. */
#include <otf2/otf2.h>

static const char *names[] = {"MPI_Win_create", "MPI_Win_fence", "MPI_Put", "MPI_Win_lock", "MPI_Fetch_and_op", "MPI_Win_unlock",
    "MPI_Win_start", "MPI_Get", "MPI_Win_free", "MPI_File_open", "MPI_File_write_all", "MPI_File_read", "MPI_File_close", "out.dat"};
enum { CREATE, FENCE, PUT, LOCK, FETCH, UNLOCK, START, GET, FREE, OPEN, WRITE, READ, CLOSE, PATH, NAMES };
enum { WINDOW = 0, MPI_HANDLE = 0, POSIX_HANDLE = 1, LOCATIONS = 0, EVERYONE, BACKWARDS, ONLY_ONE };

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller, bool final) { return OTF2_FLUSH; }

#define RECORD(kind, ...) OTF2_EvtWriter_##kind(w, NULL, time++, __VA_ARGS__)
#define CALL(region, ...) RECORD(Enter, region), __VA_ARGS__, RECORD(Leave, region)

/* The window's ranks run backwards, so a rank's own number names the other. */
static void write_events(OTF2_EvtWriter *w, uint32_t rank) {
    uint64_t time = 1;
    CALL(CREATE, RECORD(RmaWinCreate, WINDOW), RECORD(RmaCollectiveEnd, OTF2_COLLECTIVE_OP_CREATE_HANDLE, 0, WINDOW, OTF2_UNDEFINED_UINT32, 0, 0));
    CALL(PUT, RECORD(RmaPut, WINDOW, rank, 300, 1));
    CALL(FENCE, RECORD(RmaOpCompleteBlocking, WINDOW, 1), RECORD(RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, 3, WINDOW, OTF2_UNDEFINED_UINT32, 0, 0));
    CALL(LOCK, RECORD(RmaRequestLock, WINDOW, 0, 7, OTF2_LOCK_EXCLUSIVE));
    CALL(FETCH, RECORD(RmaAtomic, WINDOW, 0, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, 8, 8, 2));
    CALL(UNLOCK, RECORD(RmaReleaseLock, WINDOW, 0, 7));
    CALL(START, RECORD(RmaGroupSync, 0, WINDOW, ONLY_ONE));
    CALL(GET, RECORD(RmaGet, WINDOW, 0, 16, 3));
    CALL(FREE, RECORD(RmaWinDestroy, WINDOW));
    CALL(OPEN, RECORD(IoCreateHandle, POSIX_HANDLE, OTF2_IO_ACCESS_MODE_READ_WRITE, 0, 0), RECORD(IoCreateHandle, MPI_HANDLE, OTF2_IO_ACCESS_MODE_READ_WRITE, 0, 0));
    CALL(WRITE, RECORD(IoOperationBegin, MPI_HANDLE, OTF2_IO_OPERATION_MODE_WRITE, OTF2_IO_OPERATION_FLAG_COLLECTIVE, 4096, 1),
         RECORD(IoOperationComplete, POSIX_HANDLE, 8192, 5), RECORD(IoOperationComplete, MPI_HANDLE, 4096, 1));
    CALL(READ, RECORD(IoOperationBegin, MPI_HANDLE, OTF2_IO_OPERATION_MODE_READ, 0, 1000, 2), RECORD(IoOperationComplete, MPI_HANDLE, 24, 2));
    CALL(CLOSE, RECORD(IoDestroyHandle, MPI_HANDLE));
}

static void write_definitions(OTF2_GlobalDefWriter *w) {
    OTF2_GlobalDefWriter_WriteClockProperties(w, 1000000000, 0, 100, OTF2_UNDEFINED_TIMESTAMP);
    for (int i = 0; i < NAMES; i++) OTF2_GlobalDefWriter_WriteString(w, i, names[i]);
    for (int i = 0; i < PATH; i++) OTF2_GlobalDefWriter_WriteRegion(w, i, i, i, i, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI, 0, i, 0, 0);
    for (int i = 0; i < 2; i++) OTF2_GlobalDefWriter_WriteLocation(w, i, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, i);
    OTF2_GlobalDefWriter_WriteGroup(w, LOCATIONS, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, 2, (uint64_t[]){0, 1});
    OTF2_GlobalDefWriter_WriteGroup(w, EVERYONE, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 2, (uint64_t[]){0, 1});
    OTF2_GlobalDefWriter_WriteGroup(w, BACKWARDS, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 2, (uint64_t[]){1, 0});
    OTF2_GlobalDefWriter_WriteGroup(w, ONLY_ONE, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 1, (uint64_t[]){1});
    OTF2_GlobalDefWriter_WriteComm(w, 0, 0, EVERYONE, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteComm(w, 1, 0, BACKWARDS, 0, 0);
    OTF2_GlobalDefWriter_WriteRmaWin(w, WINDOW, 0, 1, 0);
    OTF2_GlobalDefWriter_WriteIoRegularFile(w, 0, PATH, 0);
    OTF2_GlobalDefWriter_WriteIoHandle(w, MPI_HANDLE, 0, 0, 0, 0, 0, OTF2_UNDEFINED_IO_HANDLE);
    OTF2_GlobalDefWriter_WriteIoHandle(w, POSIX_HANDLE, 0, 0, 1, 0, OTF2_UNDEFINED_COMM, MPI_HANDLE);
}

int main(int argc, char **argv) {
    OTF2_Archive *a = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 20, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    static const OTF2_FlushCallbacks callbacks = {flush, NULL};
    OTF2_Archive_SetFlushCallbacks(a, &callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(a);
    OTF2_Archive_OpenEvtFiles(a);
    for (int rank = 0; rank < 2; rank++) {
        OTF2_EvtWriter *w = OTF2_Archive_GetEvtWriter(a, rank);
        write_events(w, rank);
        OTF2_Archive_CloseEvtWriter(a, w);
    }
    OTF2_Archive_CloseEvtFiles(a);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(a));
    return OTF2_Archive_Close(a);
}
