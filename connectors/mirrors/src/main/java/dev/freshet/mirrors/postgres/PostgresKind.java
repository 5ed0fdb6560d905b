package dev.freshet.mirrors.postgres;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceKind;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;

/** PostgreSQL 13 and later, through logical replication with its built-in plugin pgoutput. */
public final class PostgresKind implements SourceKind {
    static final int PORT = 5432;

    @Override
    public String engine() {
        return "MaterializedPostgreSQL";
    }

    @Override
    public int defaultPort() {
        return PORT;
    }

    @Override
    public Setting<String> tablesSetting() {
        return MirrorSettings.POSTGRES_TABLES;
    }

    @Override
    public Source open(SourceAddress address, Settings settings, String label) {
        return new PostgresSource(address, settings, label);
    }
}
