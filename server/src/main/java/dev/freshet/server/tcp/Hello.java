package dev.freshet.server.tcp;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;

/** The client's first packet. This is not a record, because a record's {@code toString} would show the password. */
final class Hello {
    /** Nobody has logged in yet, so little may be sent. */
    private static final int MAX_TEXT_BYTES = 8 << 10;

    final long revision;
    final String database;
    final String user;
    final String password;

    /** Reads what follows the packet's kind. */
    Hello(PacketReader in) {
        in.text("client's name", MAX_TEXT_BYTES);
        in.number(); // The client's major version.
        in.number(); // Its minor version.
        revision = Math.min(in.number(), Revision.OWN);
        database = in.text("database", MAX_TEXT_BYTES);
        String name = in.text("user", MAX_TEXT_BYTES);
        user = name.isEmpty() ? "default" : name;
        password = in.text("password", MAX_TEXT_BYTES);
        if (revision < Revision.OLDEST) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "The client speaks revision %d of the native protocol, and the oldest that is supported is %d"
                            .formatted(revision, Revision.OLDEST));
        }
    }
}
