package dev.freshet.mirror;

import dev.freshet.access.AllowedHosts;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceKind;
import dev.freshet.context.Settings;
import dev.freshet.storage.commit.Store;

/** The one way to a source, which obeys allowed_hosts. */
public final class Connections {
    private Connections() {}

    public static Source open(Store store, Mirror mirror) {
        return open(store, mirror.engine(), mirror.address(), MirrorSettings.of(mirror.settings()), mirror.label());
    }

    static Source open(Store store, String engine, SourceAddress address, Settings settings, String label) {
        SourceKind kind = SourceKind.ofEngine(engine);
        store.part(AllowedHosts.class).require(address.host(), address.port(kind.defaultPort()));
        return kind.open(address, settings, label);
    }
}
