package dev.freshet.iceberg.client;

import dev.freshet.context.Setting;
import dev.freshet.context.SettingGroup;

/** The settings of an Iceberg table: how its catalog and its bucket are reached. */
public final class IcebergSettings {
    public static final SettingGroup GROUP = new SettingGroup("Iceberg table");

    public static final Setting<String> WAREHOUSE =
            GROUP.add(Setting.text("warehouse", "", "The warehouse to ask a REST catalog for."));
    public static final Setting<String> TOKEN =
            GROUP.add(Setting.text("auth_token", "", "A bearer token for the catalog."));
    public static final Setting<String> CREDENTIAL =
            GROUP.add(Setting.text("catalog_credential", "", "An OAuth client of the catalog, as id:secret."));
    public static final Setting<String> SCOPE =
            GROUP.add(Setting.text("auth_scope", "", "The OAuth scope to ask for."));
    public static final Setting<String> OAUTH_SERVER =
            GROUP.add(Setting.text("oauth_server_uri", "", "Where OAuth tokens come from, if not from the catalog."));
    public static final Setting<String> ENDPOINT = GROUP.add(
            Setting.text("storage_endpoint", "", "The S3 server of a catalog's tables, unless the catalog names it."));
    public static final Setting<String> KEY = GROUP.add(
            Setting.text("aws_access_key_id", "", "The key for a catalog's bucket, unless the catalog gives one."));
    public static final Setting<String> SECRET = GROUP.add(Setting.text("aws_secret_access_key", "", "Its secret."));
    public static final Setting<String> REGION =
            GROUP.add(Setting.text("region", "", "The bucket's region, unless its URL names it."));
    public static final Setting<Boolean> LOCAL_FILES =
            GROUP.add(Setting.flag("allow_local_files", false, "A catalog's table may be on this machine's disk."));
    public static final Setting<Long> FORMAT_VERSION =
            GROUP.add(Setting.count("iceberg_format_version", 2, "The format version of a new table: 1 or 2."));

    private IcebergSettings() {}
}
