-- Makes a new PostgreSQL database behave as Redshift's documentation says.
-- Sessions find this schema before pg_catalog, so what is here hides PostgreSQL's own.
CREATE SCHEMA redshift;
SET search_path = redshift;

CREATE FUNCTION strtol(digits text, base integer) RETURNS bigint IMMUTABLE STRICT LANGUAGE plpgsql AS $$
BEGIN
  IF base <> 16 OR length(digits) > 16 OR lpad(digits, 16, '0') !~ '^[0-7]' THEN
    RAISE 'The input % is not valid to be converted to base %', digits, base;
  END IF;
  RETURN ('x' || lpad(digits, 16, '0'))::bit(64)::bigint;
END $$;

-- A text expression holds 65,535 bytes.
CREATE FUNCTION concatenate(a text, b text) RETURNS text IMMUTABLE STRICT LANGUAGE plpgsql AS $$
BEGIN
  IF octet_length(a) + octet_length(b) > 65535 THEN
    RAISE 'Invalid input: the result of a concatenation exceeds 65535 bytes';
  END IF;
  RETURN textcat(a, b);
END $$;
CREATE OPERATOR || (LEFTARG = text, RIGHTARG = text, FUNCTION = concatenate);

-- A boolean cannot be cast to text.
CREATE FUNCTION refuse_cast(boolean) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'cannot cast type boolean to character varying' USING ERRCODE = '42846';
END $$;
UPDATE pg_cast SET castfunc = 'refuse_cast'::regproc
WHERE castsource = 'boolean'::regtype AND casttarget IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype);

-- The sum of bigints is a bigint, and the average of integers is cut.
CREATE AGGREGATE sum(bigint) (SFUNC = int8pl, STYPE = bigint);
CREATE FUNCTION add_to_average(state bigint[], n bigint) RETURNS bigint[] STRICT RETURN ARRAY[state[1] + n, state[2] + 1];
CREATE FUNCTION cut_average(state bigint[]) RETURNS bigint RETURN state[1] / NULLIF(state[2], 0);
CREATE FUNCTION add_to_average(state bigint[], n integer) RETURNS bigint[] STRICT RETURN add_to_average(state, n::bigint);
CREATE AGGREGATE avg(bigint) (SFUNC = add_to_average, STYPE = bigint[], INITCOND = '{0,0}', FINALFUNC = cut_average);
CREATE AGGREGATE avg(integer) (SFUNC = add_to_average, STYPE = bigint[], INITCOND = '{0,0}', FINALFUNC = cut_average);

-- A VARCHAR compares, groups and sorts as a CHAR does: without its trailing blanks.
DO $$
DECLARE
  operator text; suffix text;
BEGIN
  FOR operator, suffix IN VALUES ('<', 'lt'), ('<=', 'le'), ('=', 'eq'), ('>=', 'ge'), ('>', 'gt'), ('<>', 'ne') LOOP
    EXECUTE format('CREATE FUNCTION loose_%s(varchar, varchar) RETURNS boolean IMMUTABLE STRICT LANGUAGE internal AS %L', suffix, concat('bpchar', suffix));
    EXECUTE format('CREATE OPERATOR %s (LEFTARG = varchar, RIGHTARG = varchar, FUNCTION = loose_%s)', operator, suffix);
  END LOOP;
END $$;
CREATE FUNCTION loose_order(varchar, varchar) RETURNS integer IMMUTABLE STRICT LANGUAGE internal AS 'bpcharcmp';
CREATE OPERATOR CLASS loose DEFAULT FOR TYPE varchar USING btree AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >, FUNCTION 1 loose_order(varchar, varchar);

-- A VARBYTE is kept as its hex digits, which is how it prints, and which sort as its bytes do.
CREATE TYPE varbyte;
CREATE FUNCTION varbyte_in(cstring) RETURNS varbyte IMMUTABLE STRICT LANGUAGE internal AS 'textin';
CREATE FUNCTION varbyte_out(varbyte) RETURNS cstring IMMUTABLE STRICT LANGUAGE internal AS 'textout';
CREATE TYPE varbyte (INPUT = varbyte_in, OUTPUT = varbyte_out, TYPMOD_IN = varchartypmodin, TYPMOD_OUT = varchartypmodout, LIKE = text);
CREATE CAST (varbyte AS bytea) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (bytea AS varbyte) WITHOUT FUNCTION;
CREATE FUNCTION from_hex(digits text) RETURNS varbyte IMMUTABLE RETURN textsend(lower(digits))::varbyte;
CREATE FUNCTION to_hex(bytes varbyte) RETURNS varchar IMMUTABLE RETURN convert_from(bytes, 'UTF8');
CREATE FUNCTION text_to_varbyte(words varchar) RETURNS varbyte IMMUTABLE RETURN from_hex(encode(textsend(words), 'hex'));
CREATE FUNCTION varbyte_to_text(bytes varbyte) RETURNS varchar IMMUTABLE RETURN convert_from(decode(to_hex(bytes), 'hex'), 'UTF8');
CREATE CAST (varchar AS varbyte) WITH FUNCTION text_to_varbyte;
CREATE CAST (varbyte AS varchar) WITH FUNCTION varbyte_to_text;
CREATE FUNCTION equals_text(bytes varbyte, words text) RETURNS boolean IMMUTABLE RETURN bytes::bytea = text_to_varbyte(words)::bytea;
CREATE OPERATOR = (LEFTARG = varbyte, RIGHTARG = text, FUNCTION = equals_text);
CREATE FUNCTION smaller(a varbyte, b varbyte) RETURNS varbyte IMMUTABLE STRICT RETURN CASE WHEN a < b THEN a ELSE b END;
CREATE FUNCTION larger(a varbyte, b varbyte) RETURNS varbyte IMMUTABLE STRICT RETURN CASE WHEN a > b THEN a ELSE b END;
CREATE AGGREGATE min(varbyte) (SFUNC = smaller, STYPE = varbyte);
CREATE AGGREGATE max(varbyte) (SFUNC = larger, STYPE = varbyte);

CREATE DOMAIN super AS jsonb;
CREATE FUNCTION json_parse(document text) RETURNS super IMMUTABLE RETURN document::jsonb;

CREATE VIEW svv_tables AS
  SELECT table_catalog::text, table_schema::text, table_name::text, table_type::text FROM information_schema.tables;
CREATE VIEW svv_all_tables AS
  SELECT table_catalog AS database_name, table_schema AS schema_name, table_name, replace(table_type, 'BASE ', '') AS table_type FROM svv_tables;
-- Sizes are in blocks of 1 MB, and an empty table is left out.
CREATE VIEW svv_table_info AS
  SELECT n.nspname::text AS "schema", c.relname::text AS "table", (pg_table_size(c.oid) + 1048575) / 1048576 AS size
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'r' AND pg_relation_size(c.oid) > 0;
CREATE VIEW svv_columns AS
  SELECT table_schema::text, table_name::text, column_name::text, ordinal_position::int, is_nullable::text, character_maximum_length::int,
    numeric_precision::int, numeric_scale::int,
    CASE udt_name::text WHEN 'jsonb' THEN 'super' WHEN 'varbyte' THEN 'binary varying' ELSE data_type::text END AS data_type
  FROM information_schema.columns;
CREATE VIEW svv_transactions AS SELECT pid, granted FROM pg_locks;
-- A query that calls pg_sleep stands for one in a queue.
CREATE VIEW sys_query_history AS
  SELECT pid AS session_id, CASE wait_event WHEN 'PgSleep' THEN 'queued' ELSE 'running' END::text AS status FROM pg_stat_activity;

CREATE FUNCTION version() RETURNS text RETURN 'PostgreSQL 8.0.2 on i686-pc-linux-gnu, compiled by GCC gcc (GCC) 3.4.2, Redshift 1.0.0';
CREATE FUNCTION sha2(words text, bits integer) RETURNS text IMMUTABLE RETURN CASE bits WHEN 256 THEN encode(sha256(textsend(words)), 'hex') END;

-- If one operand of % is a DECIMAL, the other must be too.
CREATE FUNCTION refuse_modulo(numeric, integer) RETURNS numeric LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'operator does not exist: numeric %% integer' USING ERRCODE = '42883';
END $$;
CREATE OPERATOR % (LEFTARG = numeric, RIGHTARG = integer, FUNCTION = refuse_modulo);

-- A view over this function stands for a datashare, or for a view over a stale materialized view.
CREATE FUNCTION shared_row() RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    RAISE 'transaction is read-only' USING ERRCODE = '25006';
  END IF;
  RETURN 1;
END $$;
