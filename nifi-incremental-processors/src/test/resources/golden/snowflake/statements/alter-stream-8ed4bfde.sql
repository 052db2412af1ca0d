ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/7fff541e226f394698ebbcf2009f4378","clustered":false,"suspended":[],"task":null}';
