package dev.freshet;

import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.format.Upload;

/** A client that sends and takes rows as blocks, and so deals with formats and files itself, as in the native protocol. */
public interface BlockClient extends Upload {
    /** Is told, before the statement runs, whether it changes anything, and whether it will ask for an upload. */
    void begin(boolean writes, boolean uploads);

    ResultSink results(Settings settings);
}
