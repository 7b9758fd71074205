#pragma once

#include <string_view>

namespace rowturn {

/// What is asked of one database about itself. An empty query, like an empty answer, says that nothing is known.
/// `$table` is bound to a table's whole name in quotes, `$schema` (which may be empty) and `$name` to its parts.
struct CatalogQueries {
  /// What tells this server from all others; what else decides the meaning of a statement; the session's number.
  std::string_view session;
  /// The numbers of the sessions that the one bound to its mark is waiting for.
  std::string_view blockers;
  /// The schema and the name.
  std::string_view full_name;
  /// For each foreign key to the table: the schema and name of the table that has it, and its ON DELETE rule.
  std::string_view children;
  /// The table's storage engine, if that cannot roll back.
  std::string_view engine_without_rollback;
  /// A column's name, and the condition under which it would change the text `v`.
  std::string_view lossy_columns;
  /// A column's name, and the number of its code page.
  std::string_view code_pages;
};

constexpr CatalogQueries kPostgresCatalog{
    .session = R"(
SELECT extract(epoch FROM pg_postmaster_start_time())::text,
       concat_ws(' ', current_database(), session_user, current_user,
                 string_agg(name || '=' || setting, ' ' ORDER BY name)),
       pg_backend_pid()::text
FROM pg_settings WHERE source IN ('client', 'session') AND name <> 'application_name')",
    .blockers = "SELECT DISTINCT unnest(pg_blocking_pids(CAST(? AS text)::int))::text",
    .full_name = R"(
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid = CAST($table AS text)::regclass)",
    // A DELETE reaches partitions, heirs, and the table under a view (16 is the bit for DELETE). A partition's copy of
    // a key gives an order only, and a key that is checked at the commit needs none.
    .children = R"(
WITH RECURSIVE reached(oid) AS (
  SELECT CAST($table AS text)::regclass::oid
  UNION
  SELECT part FROM reached, LATERAL (
    SELECT inhrelid FROM pg_inherits WHERE inhparent = reached.oid
    UNION ALL
    SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
    WHERE ev_class = reached.oid AND ev_type = '1' AND refclassid = 'pg_class'::regclass
      AND pg_relation_is_updatable(reached.oid, false) & 16 > 0) parts(part))
SELECT nspname, relname,
       CASE WHEN k.conrelid IN (SELECT oid FROM reached) OR original.conrelid <> k.conrelid THEN ''
            WHEN k.confdeltype = 'c' THEN 'CASCADE'
            WHEN k.confdeltype = 'n' THEN 'SET NULL'
            WHEN k.confdeltype = 'd' THEN 'SET DEFAULT' END
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = relnamespace
     LEFT JOIN pg_constraint original ON original.oid = k.conparentid
WHERE k.confrelid IN (SELECT oid FROM reached) AND NOT (k.condeferred AND k.confdeltype = 'a'))",
    // Domains and arrays are unwrapped. A value is then read as its column's type and as a wider one.
    .lossy_columns = R"(
WITH RECURSIVE unwrapped(name, type, modifier, brackets) AS (
  SELECT attname, atttypid, atttypmod, '' FROM pg_attribute WHERE attrelid = CAST($table AS text)::regclass
  UNION ALL
  SELECT name, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, greatest(modifier, typtypmod),
         CASE typtype WHEN 'd' THEN brackets ELSE '[]' END
  FROM unwrapped JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR (typcategory = 'A' AND typelem <> 0))
SELECT name, format(
  CASE WHEN typname IN ('numeric', 'varchar') AND modifier >= 0 THEN 'v::%1$s%3$s <> v::%2$s%3$s'
       WHEN typname IN ('float4', 'float8') THEN 'v::%1$s%3$s::text::numeric%3$s <> v::numeric%3$s'
       WHEN typname = 'name' THEN 'v::name%3$s::text%3$s <> v::text%3$s'
       WHEN typname = 'date' THEN 'v::date%3$s::timestamp%3$s <> v::timestamp%3$s'
       WHEN typname IN ('interval', 'timestamp', 'timestamptz') THEN 'v::%1$s%3$s <> v::%2$s%3$s OR v ~ %4$L'
       WHEN typname IN ('time', 'timetz') THEN 'v::%1$s%3$s::timetz%3$s <> v::timetz%3$s OR v ~ %4$L OR v ~ %5$L'
       WHEN typname IN ('tsrange', 'tstzrange') THEN 'v ~ %4$L'
       WHEN typname = 'money' AND brackets = ''
         THEN 'CASE WHEN v ~ %6$L THEN v::money::numeric <> v::numeric ELSE v ~ %7$L END'
       WHEN typname = 'money' THEN 'v ~ %7$L' END,
  format_type(type, modifier), format_type(type, -1), brackets,
  '[.][0-9]{6,}[1-9]', '[0-9]-[0-9]+-[0-9]', '^ *[-+]?[0-9]*[.]?[0-9]+ *$',
  '[.][0-9]{' || scale(0::money::numeric) || ',}[1-9]')
FROM unwrapped JOIN pg_type t ON t.oid = type
WHERE typnamespace = 'pg_catalog'::regnamespace AND (typname <> 'varchar' OR brackets <> ''))"};

constexpr CatalogQueries kSqliteCatalog{
    .session = "SELECT file, foreign_keys, '' FROM pragma_database_list, pragma_foreign_keys WHERE name = 'main'",
    .full_name = "SELECT 'main', name FROM sqlite_master WHERE type = 'table' AND name = $name COLLATE NOCASE",
    .children = R"(
SELECT 'main', m.name, k.on_delete FROM sqlite_master m, pragma_foreign_key_list(m.name) k, pragma_foreign_keys
WHERE foreign_keys AND m.type = 'table' AND k."table" = $name COLLATE NOCASE)"};

constexpr CatalogQueries kMySqlCatalog{// The upper bits of UUID_SHORT are the time at which the server started.
                                       .session = R"(
SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, UUID_SHORT() >> 24), CONCAT_WS(' ', DATABASE(), CURRENT_USER()),
       '')",
                                       .full_name = R"(
SELECT table_schema, table_name FROM information_schema.tables
WHERE table_schema = COALESCE(NULLIF($schema, ''), DATABASE()) AND table_name = $name
ORDER BY HEX(table_name) = HEX($name) DESC)",
                                       .children = R"(
SELECT constraint_schema, table_name, delete_rule FROM information_schema.referential_constraints
WHERE unique_constraint_schema = $schema AND referenced_table_name = $name)",
                                       .engine_without_rollback = R"(
SELECT engine FROM information_schema.tables JOIN information_schema.engines USING (engine)
WHERE table_schema = $schema AND table_name = $name AND transactions = 'NO')"};

constexpr CatalogQueries kSqlServerCatalog{// tempdb is made when the server starts.
                                           .session = R"(
SELECT CONCAT(@@SERVERNAME, ' ', (SELECT CONVERT(VARCHAR(23), create_date, 121) FROM sys.databases
                                  WHERE name = 'tempdb')),
       CONCAT(DB_NAME(), ' ', SUSER_SNAME(), ' ', SCHEMA_NAME()), '')",
                                           .full_name = R"(
SELECT SCHEMA_NAME(schema_id), name FROM sys.objects
WHERE object_id = OBJECT_ID($table) AND COALESCE(PARSENAME($table, 3), DB_NAME()) = DB_NAME())",
                                           .children = R"(
SELECT OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id),
       REPLACE(delete_referential_action_desc, '_', ' ')
FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID($table) AND is_disabled = 0)",
                                           .code_pages = R"(
SELECT name, CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS VARCHAR(10))
FROM sys.dm_exec_describe_first_result_set(CONCAT(N'SELECT * FROM ', $table), NULL, 0))"};

constexpr CatalogQueries kOracleCatalog{
    .full_name = "SELECT NVL($schema, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')), $name FROM dual", .children = R"(
SELECT c.owner, c.table_name, c.delete_rule
FROM all_constraints c JOIN all_constraints p ON p.owner = c.r_owner AND p.constraint_name = c.r_constraint_name
WHERE c.status = 'ENABLED' AND p.owner = $schema AND p.table_name = $name)"};

}  // namespace rowturn
