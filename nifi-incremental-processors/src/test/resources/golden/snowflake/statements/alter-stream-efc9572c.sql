ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/228c77a50c663443b65a9446223f8420","clustered":false,"suspended":[]}';
