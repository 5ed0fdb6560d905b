package dev.freshet.stream;

import dev.freshet.catalog.StreamOffset;
import java.util.Optional;

/** What a stream is on, as of one state. */
public interface StreamSource {
    /** The offset of a stream that has consumed everything. */
    StreamOffset end();

    /** Why the changes since the offset are no longer known, if so. */
    Optional<String> staleness(StreamOffset offset);

    /** Returns the rows that changed since an offset, which must not be stale. */
    ChangedRows since(StreamOffset offset);
}
