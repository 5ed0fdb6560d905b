package dev.freshet.mirrors.mysql;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceKind;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;

/** MySQL 8 and MariaDB 10.5, and later, through their binary log of rows. */
public final class MySqlKind implements SourceKind {
    static final int PORT = 3306;

    @Override
    public String engine() {
        return "MaterializedMySQL";
    }

    @Override
    public int defaultPort() {
        return PORT;
    }

    @Override
    public Setting<String> tablesSetting() {
        return MirrorSettings.MYSQL_TABLES;
    }

    @Override
    public Source open(SourceAddress address, Settings settings, String label) {
        return new MySqlSource(address, settings, label);
    }
}
