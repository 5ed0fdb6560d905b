package dev.freshet.context;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import java.util.Locale;

/** The settings of BACKUP and RESTORE themselves, but for {@code base_backup}, whose value is no literal. */
public final class BackupSettings {
    /** What RESTORE expects of a name. */
    public enum Creating {
        CREATE,
        IF_NOT_EXISTS,
        MUST_EXIST
    }

    public static final SettingGroup GROUP = new SettingGroup("backup");
    public static final Setting<String> ID = GROUP.add(Setting.text("id", "", "The id in the statement's result."));
    public static final Setting<Boolean> STRUCTURE_ONLY =
            GROUP.add(Setting.flag("structure_only", false, "Takes the definitions without the rows."));
    public static final Setting<Boolean> ALLOW_NON_EMPTY =
            GROUP.add(Setting.flag("allow_non_empty_tables", false, "Lets RESTORE add rows to a table that has some."));
    public static final Setting<Boolean> ALLOW_DIFFERENT = GROUP.add(Setting.flag(
            "allow_different_table_def", false, "Lets RESTORE use an object whose definition is not the backup's."));
    public static final Setting<Creating> CREATE_TABLE = GROUP.add(creating("create_table"));
    public static final Setting<Creating> CREATE_DATABASE = GROUP.add(creating("create_database"));

    static {
        GROUP.addHints("""
                compression_method compression_level deduplicate_files allow_s3_native_copy
                use_same_s3_credentials_for_base_backup allow_different_database_def""");
    }

    private BackupSettings() {}

    private static Setting<Creating> creating(String name) {
        return new Setting<>(
                name,
                Creating.class,
                Creating.IF_NOT_EXISTS,
                text -> switch (text.toLowerCase(Locale.ROOT).replaceAll("[ _]", "-")) {
                    case "1", "true", "create" -> Creating.CREATE;
                    case "0", "false", "must-exist" -> Creating.MUST_EXIST;
                    case "if-not-exists" -> Creating.IF_NOT_EXISTS;
                    default ->
                        throw new QueryException(
                                BAD_ARGUMENTS,
                                "Setting " + name + " must be 'create', 'if-not-exists' or 'must-exist'");
                },
                "Whether RESTORE may create the object, must do so, or must not.");
    }
}
