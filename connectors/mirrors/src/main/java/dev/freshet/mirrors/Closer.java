package dev.freshet.mirrors;

import dev.freshet.catalog.mirror.SourceAddress;
import java.util.ArrayList;
import java.util.List;

/** The connections of one source, which any thread may break off together. */
public final class Closer {
    private final List<Runnable> actions = new ArrayList<>();
    private boolean isClosed;

    /** An action that comes too late runs at once. */
    public synchronized void add(Runnable action) {
        actions.add(action);
        if (isClosed) {
            close();
        }
    }

    public Link link(SourceAddress address, Link.Connector connector) {
        Link link = new Link(address, connector);
        add(link::close);
        return link;
    }

    public synchronized void close() {
        isClosed = true;
        actions.forEach(Runnable::run);
        actions.clear();
    }
}
