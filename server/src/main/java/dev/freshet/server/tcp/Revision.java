package dev.freshet.server.tcp;

/** The revisions of the protocol that added something. A connection speaks the lower of its two ends' revisions. */
final class Revision {
    static final long LOW_CARDINALITY = 54_405;
    static final long TABLE_COLUMNS = 54_410;
    static final long WRITTEN_ROWS = 54_420;
    static final long SETTINGS_AS_TEXT = 54_429;
    static final long INTERSERVER_SECRET = 54_441;
    static final long TRACING = 54_442;
    static final long DISTRIBUTED_DEPTH = 54_448;
    static final long QUERY_START_TIME = 54_449;
    static final long PARALLEL_REPLICAS = 54_453;
    static final long EVENTS_IN_INSERT = 54_456;
    static final long ADDENDUM = 54_458;
    static final long PARAMETERS = 54_459;
    static final long ELAPSED_TIME = 54_460;

    static final long OLDEST = LOW_CARDINALITY;

    /** What later revisions add serves clusters, or is a second encoding of the same rows. */
    static final long OWN = ELAPSED_TIME;

    private Revision() {}
}
