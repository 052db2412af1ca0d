ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/96f9e9bf7d30329d8d04c491200f67d4","clustered":false,"suspended":[],"task":null}';
