package dev.freshet.mirrors.mysql;

/** One file of the binary log. An offset has the file's number in its upper bits. */
record BinlogFile(String name, long size) {
    private static final int PLACE_BITS = 40;

    static long offset(String file, long place) {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << PLACE_BITS | place;
    }

    static long place(long offset) {
        return offset & ((1L << PLACE_BITS) - 1);
    }

    boolean has(long offset) {
        return offset >= offset(name, 0) && offset <= offset(name, size);
    }

    long bytesAfter(long offset) {
        return Math.max(0, Math.min(size, offset(name, size) - offset));
    }
}
