package dev.freshet.context;

import java.time.Duration;

/** The database's settings for its advice on views, and for the views that it makes by itself. */
public final class AdviceSettings {
    public static final SettingGroup GROUP = new SettingGroup("advice");
    public static final Setting<Boolean> AUTOMATIC_VIEWS = GROUP.add(Setting.flag(
            "automatic_views", false, "The server makes the views that it would advise, and drops them when unread."));
    public static final Setting<Long> MAX_VIEWS =
            GROUP.add(Setting.count("max_automatic_views", 10, "How many automatic views there may be."));
    public static final Setting<Long> MAX_ROWS = GROUP.add(
            Setting.count("max_automatic_view_rows", 5_000_000, "The rows that automatic views may store together."));
    public static final Setting<Duration> INTERVAL = GROUP.add(Setting.seconds(
            "automatic_view_interval", 300, "Seconds between two rounds of making and dropping automatic views."));
    public static final Setting<Duration> UNREAD_TIME = GROUP.add(Setting.seconds(
            "unread_view_time", 7 * 86_400, "Seconds without a read after which a managed view counts as unread."));

    private AdviceSettings() {}
}
