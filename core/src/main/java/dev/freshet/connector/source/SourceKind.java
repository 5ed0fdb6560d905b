package dev.freshet.connector.source;

import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import java.util.List;

/** A kind of server that can be mirrored. A connector registers one in {@code META-INF/services}. It holds no state. */
public interface SourceKind {
    List<SourceKind> ALL = Connectors.all(SourceKind.class);

    static SourceKind ofEngine(String engine) {
        return ALL.stream()
                .filter(kind -> kind.engine().equals(engine))
                .findFirst()
                .orElseThrow(() -> Connectors.notInstalled("the database engine " + engine));
    }

    /** The name of its database engine. Without the word Materialized, it is that of its table function. */
    String engine();

    int defaultPort();

    /** The setting that lists the tables to start with. */
    Setting<String> tablesSetting();

    /**
     * The host has been checked against allowed_hosts. The connection is made at the first use.
     *
     * @param label is part of the name of all that is created on the server
     */
    Source open(SourceAddress address, Settings settings, String label);
}
